#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.

load ../support/common

setup() { given_home; }
teardown() { remove_home; }

@test "help lists every command with a summary, and each command explains itself" {
	run -0 aibox help
	local listing=$output file name
	for file in "$AIBOX_ROOT"/lib/cmd/*.sh; do
		name=$(basename "$file" .sh)
		grep -Eq "^  $name +[A-Z].*\.$" <<<"$listing"
		run -0 aibox "$name" --help
		[[ $output == aibox* ]]
	done
}

@test "all help fits a terminal of 80 columns" {
	equals "$({ aibox help && sed -n 's/^#: //p' "$AIBOX_ROOT"/lib/cmd/*.sh; } | LC_ALL=C.UTF-8 grep -E '.{81}')" ''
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
	for pair in stop:shutdown 'claude:run claude' 'service add web 80:service add' service:service list; do
		# shellcheck disable=SC2086 # Several words.
		run -2 aibox ${pair%:*}
		contains "$output" "did you mean '${pair#*:}'?"
	done
}

@test "-b after the command is told where it goes" {
	run -2 aibox status -b work
	contains "$output" 'aibox -b NAME status'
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

@test "the lint names a call that switches set -e off for a function that needs it, and passes the same call through attempt" {
	printf '%s\n' 'save() { cp a b; echo saved; }' 'outer() { save; }' 'attempt status outer' >good.sh
	"$AIBOX_ROOT/tests/lint/errexit.py" good.sh
	cat good.sh - <<<'outer || true' >bad.sh
	run -1 "$AIBOX_ROOT/tests/lint/errexit.py" bad.sh
	equals "$output" 'bad.sh:4: "set -e" is off for outer, which needs it for cp in save'
}
