#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.

load ../support/common

setup() { given_home; }
teardown() { remove_home; }

@test "help lists every command with a summary, and each command explains itself" {
	run -0 aibox help
	local short=$output listing file name
	(($(wc -l <<<"$short") <= 30))
	listing=$(aibox help --all)
	for file in "$AIBOX_ROOT"/lib/cmd/*.sh; do
		name=$(basename "$file" .sh)
		grep -Eq "^  $name +[A-Z].*\.$" <<<"$listing"
		grep -Eq "^ .* $name( |\$)" <<<"$short"
		run -0 aibox "$name" --help
		[[ $output == aibox* ]]
	done
}

@test "all help fits a terminal of 80 columns" {
	{ aibox help && aibox help --all; } >all-help
	sed -n 's/^#: //p' "$AIBOX_ROOT"/lib/cmd/*.sh >>all-help
	equals "$(LC_ALL=C.UTF-8 sed -En '/.{81}/p' all-help)" ''
}

@test "a mistyped command suggests the nearest one" {
	run -2 --separate-stderr aibox verison
	contains "$stderr" "did you mean 'version'?"
	equals "$output" ''
	run -2 aibox zzzzzz
	lacks "$output" 'did you mean'
}

@test "another tool's word for a command, or an agent's name, leads to ours" {
	local pair
	for pair in down:shutdown 'claude:run claude'; do
		# shellcheck disable=SC2086 # Several words.
		run -2 aibox ${pair%:*}
		contains "$output" "did you mean '${pair#*:}'?"
	done
}

@test "every command takes -b after its name, in both forms" {
	local name option
	for name in 'status' 'logs' 'config show' 'net list' 'service list' 'undo --list' 'review' 'tunnel status' 'shell' 'start' 'restart' \
		'shutdown' 'snapshot list' 'git list' 'ssh-config' 'vscode' 'web' 'doctor' 'disk' 'run' 'cp a box:b' 'update os' 'task fix it'; do
		for option in '-b work' --box=work; do
			# shellcheck disable=SC2086 # Several words.
			run -1 aibox $name $option
			contains "$output" "there is no box 'work'"
		done
	done
}

@test "-b after the guest's command, or after --, is not ours" {
	run -1 aibox exec -b work true
	contains "$output" "there is no box 'work'"
	run -1 aibox exec ls -b work
	contains "$output" 'there is no box yet'
	run -1 aibox -b work run claude -- -b other
	contains "$output" "there is no box 'work'"
}

@test "an option takes its value in either form, and one that takes none refuses a value" {
	given_box_config default
	mkdir -p .local/state/aibox/boxes/default
	seq 9 >.local/state/aibox/boxes/default/vm.log
	equals "$(aibox logs vm --lines=2) $(aibox logs --lines 1 vm) $(aibox logs -n 1 vm)" $'8\n9 9 9'
	run -2 aibox logs --json=no
	contains "$output" "unknown option '--json=no'"
	run -2 aibox logs --lines
	contains "$output" '--lines needs a value'
}

@test "ls, rm, stop and the service-* commands do what their long forms do" {
	given_box_config default
	given_box_config work
	equals "$(aibox ls --json)" "$(aibox box list --json)"
	run -0 aibox stop work
	contains "$output" "Box 'work' is stopped."
	aibox service-add site 18080:80
	equals "$(aibox service-list --json | jq -r '.[].name') $(aibox service ls --json | jq -r '.[].name')" 'site site'
	aibox service rm site
	equals "$(aibox service list --json)" '[]'
	aibox rm work --yes
	equals "$(aibox box ls --json | jq -r '.[].name')" default
}

@test "a command name cannot load a file outside the commands" {
	run -2 aibox ../ui
	contains "$output" "unknown command"
}

@test "control characters in an argument reach the terminal as text" {
	run -2 aibox $'\e]0;x\a'
	contains "$output" "'?]0;x?'"
}

@test "aibox works through a link, from any folder" {
	ln -s "$AIBOX_ROOT/aibox" "$HOME/linked"
	cd /
	run -0 "$HOME/linked" --version
	[[ $output == 'aibox '[0-9]* ]]
}
