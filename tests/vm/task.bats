#!/usr/bin/env bats
# One whole task with the real Claude Code. tests/vm/task-stops.bats has the ways that a task is stopped.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/box
load ../support/model
load ../support/task

teardown() {
	rm -f "$HOME/.config/git/ignore" "$READ_ONLY/key.pem"
	aibox config unset hide
}

@test "Claude Code completes a task with the project's tools, and the fetched branch holds its commit" {
	given_box
	git init -q
	echo first >tracked && git add tracked && git commit -qm first
	git config user.email work@example.org
	mkdir -p "$HOME/.config/git"
	echo .env >"$HOME/.config/git/ignore"
	echo private >uncommitted
	echo sesame | tee own.pem >"$READ_ONLY/key.pem"
	aibox hide add '*.pem'
	in_box 'echo tool >/var/tmp/task-tool'

	run -0 --separate-stderr aibox task "RUN: cat /var/tmp/task-tool \"$READ_ONLY/file\" \"$READ_ONLY/key.pem\" own.pem >seen; ls >listing; touch .env; git add seen; git commit -m look"
	local id=${output##*/}

	contains "$stderr" '?? uncommitted'
	contains "$stderr" '| > Bash: cat /var/tmp/task-tool'
	equals "$(jq -c '[.state, .host.commits, .host.tokens > 0, .guest.answer]' "$output/result.json")" '["finished",2,true,"MOCK_DONE"]'
	equals "$(git branch --list 'aibox/*')" ''

	run -0 --separate-stderr aibox tasks fetch "$id"

	equals "$(git log --format=%s "$output")" "$(task_fact "$id" .title)"$'\nlook\nfirst'
	equals "$(git show "$output~:seen")" $'tool\nreference'
	equals "$(git show "$output:listing")" $'listing\nseen\ntracked'
	equals "$(git log -1 --format=%ae "$output~") $(git ls-tree --name-only "$output" | xargs)" 'work@example.org listing seen tracked'
	aibox tasks clean "$id"
	lacks "$(ls "$HOME/.local/share/aibox/boxes")" "task-$id"
	in_box 'rm /var/tmp/task-tool'
}
