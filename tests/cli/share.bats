#!/usr/bin/env bats
# Which folders a box may be given.

load ../support/common

setup() {
	given_home
	given_box_config default
	mkdir -p work/app other .ssh .config/tool .local/bin
}

teardown() {
	remove_home
}

# refused CAUSE CONFIG_ARGUMENT...
refused() {
	local before
	before=$(cat .config/aibox/boxes/*.yaml)
	run -1 aibox "${@:2}"
	contains "$output" "$1"
	equals "$(cat .config/aibox/boxes/*.yaml)" "$before"
}

@test "the home folder and all above it are refused, by any name; a folder in it is not" {
	ln -s "$HOME" other/home
	for folder in "$HOME" "${HOME%/*}" "$HOME/other/home" "$HOME/work/.."; do
		refused 'home folder' config set share "$folder"
	done
	refused 'home folder' config add mounts "$HOME"
	aibox config set share work
}

@test "aibox's own config, data, state, sockets and code are refused, even read-only" {
	mkdir -p .local/{share,state}/aibox/inner "$XDG_RUNTIME_DIR/aibox"
	for folder in .config .local/share/aibox/inner .local/state/aibox "$XDG_RUNTIME_DIR" "$AIBOX_ROOT/lib"; do
		refused 'belongs to aibox itself' config add mounts "$folder"
	done
	aibox config add mounts .config/tool
}

@test "a share that holds the real file behind a linked config is refused" {
	echo 'cpus: 1' >work/aibox.yaml
	ln -s "$HOME/work/aibox.yaml" .config/aibox/config.yaml
	refused 'belongs to aibox itself' config set share work
	aibox config set share work/app

	echo 'cpus: 1' >other/second.yaml
	ln -s "$HOME/other/second.yaml" .config/aibox/boxes/second.yaml
	refused 'belongs to aibox itself' config add mounts other
	rm .config/aibox/boxes/second.yaml
	aibox config add mounts other

	mkdir -p work/kept/near && mv .config/aibox/boxes work/kept/
	ln -s "$HOME/work/kept/boxes" .config/aibox/boxes
	refused 'belongs to aibox itself' config add mounts work/kept/boxes
	aibox config add mounts work/kept/near
}

@test "a mount for all boxes is refused if one of them can put a link in its place" {
	given_box_config second 'share: ~/work'
	refused 'could put a link in its place' config add --global mounts work/app
	aibox config add --global mounts other
}

@test "credentials are never mounted, wherever a link has put them" {
	mkdir other/aws
	ln -s other/aws .aws
	refused 'holds credentials' config add mounts .ssh
	refused 'holds credentials' config add mounts other
	aibox config add mounts work
}

@test "a dot-folder of the home and a folder on PATH are read-only at most" {
	mkdir -p work/dotfiles/vim other/bin
	ln -s work/dotfiles/vim .vim
	refused 'only be mounted read-only' config set share .config/tool
	refused 'only be mounted read-only' config add mounts '{host: ~/work, writable: true}'
	PATH=$PATH:$HOME/other/bin refused 'is on your PATH' config set share other
	PATH=$PATH:$HOME/other/bin aibox config add mounts other/bin
	aibox config add mounts .vim
}

@test "a share that is missing or a file is refused, with the command that repoints the box" {
	touch file
	refused 'there is no such folder' config set share gone
	refused 'it is a file' config set share file
	contains "$output" 'aibox config set share DIR'
}

@test "a renamed share stops the start, and not its own repair" {
	aibox config set share work
	mv work renamed
	run -1 aibox start
	contains "$output" "cannot share $HOME/work: there is no such folder"
	aibox config set memory 1G
	aibox config set share renamed
}

@test "two boxes cannot write in one place, and the first is named" {
	given_box_config first "share: $HOME/work/app"
	refused "box 'first' can write" config set share work
	aibox config add mounts work
	aibox config set share other
}

@test "a folder that another box could swap for a link is refused at each start" {
	given_box_config first "share: $HOME/work"
	ln -s ../other work/link
	given_box_config default "share: $HOME/work/link"
	run -1 aibox start
	contains "$output" "box 'first' can write in $HOME/work"
	aibox config set share other
}

@test "a read-only mount inside a writable one is refused, and the reverse is not" {
	aibox config set share work
	refused 'where the guest can already change it' config add mounts work/app
	aibox config set share work/app
	aibox config add mounts work
}

@test "a mount cannot hide the guest's own folders" {
	refused "the guest's own /etc" config add mounts '{host: ~/other, guest: /etc}'
	refused "the guest's own /aibox" config add mounts '{host: ~/other, guest: /aibox/settings}'
	aibox config add mounts '{host: ~/other, guest: /mnt/other}'
}

@test "a bind mount does not disguise the home folder or hide credentials in a share" {
	mkdir work/app/keys disguise
	run -1 unshare -rm sh -c 'mount --bind "$HOME" disguise && "$AIBOX_ROOT/aibox" config set share disguise'
	contains "$output" 'home folder'
	run -1 unshare -rm sh -c 'mount --bind .ssh work/app/keys && "$AIBOX_ROOT/aibox" config set share work'
	contains "$output" 'holds credentials'
	unshare -rm sh -c 'mount --bind other work/app/keys && "$AIBOX_ROOT/aibox" config set share work'
}

hints() {
	in_library share/warnings 'config_load; mounts_load; share_hints'
}

@test "a worktree whose repository is outside gets the command that mounts it" {
	git init -q other
	git -C other -c user.name=a -c user.email=a@b commit -q --allow-empty -m first
	git -C other worktree add -q ../tree
	aibox config set share tree
	run -0 hints
	contains "$output" "$HOME/other/.git"
	eval "${output##*mount it: }"
	run -0 hints
	equals "$output" ''
}

@test "hard links that leave the share get a warning, and those inside it do not" {
	aibox config set share work
	touch work/a other/b
	ln work/a work/app/a
	run -0 hints
	equals "$output" ''
	ln other/b work/b
	run -0 hints
	contains "$output" "1 file(s) in $HOME/work, such as b,"
}

@test "authorities that a guest could rewrite are refused" {
	aibox config set share work
	echo '-----BEGIN CERTIFICATE-----' | tee work/ca.pem >other/ca.pem
	refused 'where a guest can change it' config add ca-certs work/ca.pem
	aibox config add ca-certs other/ca.pem
	given_box_config second "share: $HOME/other"
	run -1 in_library share/certificates 'config_load; certificates_print_extra'
	contains "$output" 'where a guest can change it'
}
