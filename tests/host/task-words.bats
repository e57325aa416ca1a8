#!/usr/bin/env bats
# Which words after "aibox task" start an agent. The stand-in agent runs its prompt as a script.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/task
load ../support/terminal

setup_file() { given_stand_in_install; }
setup() { given_project; }

teardown() {
	terminal_stop
	remove_project
}

tasks_are() {
	equals "$(aibox tasks list --json | jq -c 'map(.title) | sort')" "$1"
}

@test "an action's name does that action, and a sentence may hold an option's name" {
	run -0 --separate-stderr aibox task echo explain the --help flag and ls -h or --clean up --max-turns 3
	local id=${output##*/}
	equals "$(task_fact "$id" '[.limits.turns, .clean]')" '[3,false]'

	run -0 aibox task list
	contains "$output" "$id"
	run -0 aibox task show "$id" --json
	equals "$(jq -r .id <<<"$output")" "$id"
	run -2 aibox task cancel
	contains "$output" "needs the task's ID"
	run -2 aibox task show 3f9a
	tasks_are '["echo explain the --help flag and ls -h or --clean up"]'
}

@test "help, a misspelt option and words that look like a command start nothing" {
	local words
	for words in help --help '--model x --help' 'fix it --help'; do
		# shellcheck disable=SC2086 # They are words.
		run -0 aibox task $words
		contains "$output" 'Give an agent unattended work'
	done
	run -2 aibox task fix it --timout 5m
	contains "$output" "unknown option '--timout'"
	for words in status lsit LIST 'list all' 'clean up the code' 'open 3f9a1c2e' '-C . list'; do
		# shellcheck disable=SC2086
		run -1 aibox task $words </dev/null
		contains "$output" 'looks like a command'
	done
	tasks_are '[]'
}

@test "such words are a prompt after a typed yes, with --yes, after -- and in quotes" {
	terminal_start bash -c '"$0" task list none; "$0" task list typed' "$AIBOX_ROOT/aibox"
	terminal_shows "'list none' looks like a command"
	terminal_type ''
	terminal_shows "'list typed' looks like a command"
	terminal_type y
	terminal_shows 'ended with'

	run -0 aibox task --yes ls
	run -0 aibox task -- ls --help
	run -1 aibox task 'list quoted'
	tasks_are '["list quoted","list typed","ls","ls --help"]'
}
