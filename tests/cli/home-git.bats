#!/usr/bin/env bats
# The git settings that a box gets, as real git reads them.

load ../support/home

setup() {
	given_home
	given_box_config default 'share: ~/code'
	git config --global user.name Ada
	git config --global user.email ada@home.example
	git init -q code/work/app
	git init -q code/hobby
	given_file .gitconfig-work '[user]' 'email = ada@work.example' 'signingKey = ABC'
}

teardown() {
	remove_home
}

# guest_git FOLDER ARGUMENT...: with only what the box was given.
guest_git() {
	bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --dev /dev --ro-bind "$HOME/given" /aibox/settings \
		--bind "$HOME/code" "$HOME/code" --bind "$HOME/code" /mnt/code --bind "$HOME/code/hobby" /home/agent/task-1 --clearenv \
		--setenv GIT_CONFIG_SYSTEM /aibox/settings/gitconfig --chdir "$HOME" /usr/bin/git -C "$@"
}

same_as_host() {
	local repository
	hand_over
	for repository in code/work/app code/hobby; do
		equals "$(guest_git "$repository" config user.email)" "$(git -C "$repository" config user.email)"
	done
}

@test "a file that the user ignores everywhere is ignored, wherever git finds that list" {
	is_ignored() { hand_over && guest_git code/hobby check-ignore -q "$1"; }
	run -1 is_ignored .env
	given_file .config/git/ignore .env
	is_ignored .env
	given_file 'my lists/ignore' named
	git config --global core.excludesFile '~''/my lists/ignore'
	is_ignored named
	run -1 is_ignored .env
	given_file elsewhere '[include]' 'path = included'
	given_file included '[core]' "excludesFile = $HOME/.config/git/ignore"
	GIT_CONFIG_GLOBAL=$HOME/elsewhere is_ignored .env
}

@test "attributes, line ends, the default branch and plain aliases come along, and no program or secret" {
	given_file .config/git/attributes '*.bin binary'
	cat >>.gitconfig <<-'END'
		[core]
			autocrlf = input
			hooksPath = ~/run-me
		[init]
			defaultBranch = trunk
		[alias]
			st = "status \"a\\b\""
			up = !run-me
			as = -c http.extraHeader=hunter2 fetch
		[url "https://ada:hunter2@example.org/"]
			insteadOf = ex:
		[credential]
			helper = run-me
	END
	hand_over
	equals "$(guest_git code/hobby check-attr binary a.bin)" 'a.bin: binary: set'
	equals "$(guest_git code/hobby config core.autocrlf) $(guest_git . config init.defaultBranch)" 'input trunk'
	equals "$(guest_git . config alias.st)" 'status "a\b"'
	run -1 grep -r -e run-me -e hunter2 given
	contains "$(left_behind)" "git's alias.as alias.up core.hookspath credential.helper url.insteadof:"
}

@test "each repository gets the identity that the host would use, under each kind of condition" {
	local condition
	git -C code/work/app remote add origin git@git.example:firm/app
	git -C code/work/app symbolic-ref HEAD refs/heads/release
	cp .gitconfig plain
	for condition in 'gitdir:~/code/work/' "gitdir:$HOME/code/work/app/.git" gitdir:work/ gitdir:./code/work/ 'gitdir/i:~/CODE/Work/' \
		'gitdir:~/' 'gitdir:~/*/work/' 'gitdir:~/c*/' onbranch:release 'hasconfig:remote.*.url:git@git.example:firm/**'; do
		cp plain .gitconfig
		git config --global "includeIf.$condition.path" .gitconfig-work
		same_as_host
		equals "$(guest_git code/work/app config user.email)" ada@work.example
	done
	git config --global --add includeIf.onbranch:none.path nothing
	printf '[user]\nemail = last@example.org\n' >>.gitconfig
	same_as_host
}

@test "a condition follows a folder to its other path, and one about other folders stays on the host" {
	git config --global 'includeIf.gitdir:~/code/work/.path' .gitconfig-work
	given_file .gitconfig-client '[user]' 'email = ada@client.example'
	git config --global 'includeIf.gitdir:~/clients/.path' .gitconfig-client
	given_box_config default 'mounts: [{host: ~/code, guest: /mnt/code, writable: true}]'
	hand_over
	equals "$(guest_git /mnt/code/work/app config user.email) $(guest_git /mnt/code/hobby config user.email)" 'ada@work.example ada@home.example'
	run -1 grep -r client given
}

@test "a task's clone gets the identity of the repository that it came from" {
	local clone=.local/share/aibox/boxes/default/clone
	identity() { given_file "$clone" "$1" /home/agent/task-1 "${@:2}" && hand_over && guest_git /home/agent/task-1 config user.email; }
	git config --global 'includeIf.gitdir:~/code/work/.path' .gitconfig-work
	git config --global 'includeIf.hasconfig:remote.*.url:https://git.example/**.path' .gitconfig-work
	equals "$(identity "$HOME/code/work/app")" ada@work.example
	equals "$(identity "$HOME/code/hobby")" ada@home.example
	equals "$(identity "$HOME/code/hobby" 'remote.origin.url https://git.example/app' 'remote.b.url https://hunter2@x.example/')" ada@work.example
	run -1 grep -r hunter2 given
	equals "$(identity "$HOME/code/work/app" 'user.email own@example.org' 'core.fsmonitor run-me')" own@example.org
	run -1 grep -r run-me given
}

@test "an include or an ignore list that a guest can write is not opened, and a secret is no ignore list" {
	given_file .ssh/id_ed25519 hunter2
	mkfifo code/planted
	git config --global core.excludesFile "$HOME/code/list"
	ln -s "$HOME/.ssh/id_ed25519" code/list
	printf '[core]\nattributesFile = ~/.ssh/id_ed25519\n[include]\npath = code/planted\n' >>.gitconfig
	hand_over
	run -1 grep -r hunter2 given
	contains "$(left_behind)" "code/planted: it leads into $HOME/code, which a box can write"
	equals "$(guest_git code/hobby config user.name)" Ada
}
