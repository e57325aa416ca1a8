#!/usr/bin/env bats
# The settings "dotfiles" and "setup", and the time zone. tests/vm/home.bats has the guest's side.

load ../support/home

setup() {
	given_home
	mkdir work
	given_box_config default 'share: ~/work'
}

teardown() {
	remove_home
}

@test "a dotfile or a folder of them is brought, and the well-known secret ones are refused" {
	local secret
	given_file .vimrc 'set number'
	given_file .config/nvim/init.lua plain
	given_file .config/gh/hosts.yml hunter2
	given_file .ssh/config plain
	ln -s .ssh/config innocent
	touch .netrc .bash_history work/.zshrc
	aibox config add dotfiles .vimrc
	aibox config add dotfiles .config/nvim
	for secret in .ssh .ssh/config .netrc .bash_history .config/gh/hosts.yml .config innocent .config/aibox; do
		run -1 aibox config add dotfiles "$secret"
		contains "$output" 'logins or keys'
	done
	run -1 aibox config add dotfiles work/.zshrc
	contains "$output" 'which a box can write'
	run -1 aibox config add dotfiles /etc/hosts
	contains "$output" 'is not in your home'
	hand_over
	equals "$(brought | xargs)" '/home/agent/.config/nvim/init.lua /home/agent/.vimrc'
}

@test "a secret in a file that was edited by hand, or a dotfile that has gone, is left behind and named" {
	given_file .netrc hunter2
	given_file .config/gh/hosts.yml hunter2
	given_file .config/plain text
	given_box_config default 'dotfiles: [~/.netrc, ~/.config, ~/.gone]'
	hand_over
	equals "$(brought)" /home/agent/.config/plain
	contains "$(left_behind)" '.gone: it is missing'
	aibox config set memory 2G
}

@test "a secret is known behind a link too, and a read-only folder is no obstacle" {
	given_file dot/aws/credentials hunter2
	given_file dot/nix/inner/file text
	chmod 555 dot/nix/inner
	ln -s dot/aws .aws
	run -1 aibox config add dotfiles dot
	contains "$output" 'logins or keys'
	given_box_config default 'dotfiles: [~/dot]'
	hand_over
	chmod 755 dot/nix/inner
	equals "$(brought)" /home/agent/dot/nix/inner/file
}

@test "a folder that is too large is left behind whole" {
	mkdir .big
	truncate -s 17M .big/file
	aibox config add dotfiles .big
	hand_over
	equals "$(brought)" ''
	contains "$(left_behind)" 'more than 16 MiB'
}

@test "set-up scripts keep their order, and one that a guest could change is refused" {
	printf 'echo second\r\n' >'b script.sh'
	given_file a.sh 'echo first'
	given_file work/planted.sh true
	ln -s work/planted.sh linked.sh
	aibox config add setup 'b script.sh'
	aibox config add setup a.sh
	for script in work/planted.sh linked.sh; do
		run -1 aibox config add setup "$script"
		contains "$output" 'where a guest can change it'
	done
	run -1 aibox config add setup missing.sh
	hand_over
	equals "$(cut -c 67- given/setup.sums | xargs)" 'setup/0/b_script.sh setup/1/a.sh'
	equals "$(bash given/setup/0/*)" second

	ln -sf work/planted.sh a.sh
	hand_over
	lacks "$(<given/setup.sums)" a.sh
	run -1 in_library home/setup-scripts 'config_load; setup_scripts_require'
	contains "$output" 'a.sh is reached through'
}

@test "the guest's time zone is the one that TZ names, or else the host's" {
	zone() { rm -rf root && mkdir -p root/etc && in_library home/home.guest 'config_load; home_guest_root "$HOME/root"'; }
	TZ=Asia/Tokyo zone
	equals "$(readlink root/etc/localtime)" /usr/share/zoneinfo/Asia/Tokyo
	TZ=:Europe/Oslo zone
	cmp root/etc/localtime /usr/share/zoneinfo/Europe/Oslo
	TZ=../../../etc/passwd zone
	cmp root/etc/localtime /etc/localtime
}
