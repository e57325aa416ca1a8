#!/usr/bin/env bats
# What a task takes as its prompt, and the limits on what it brings back.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts are scripts for the agent.

load ../support/task
load ../support/saved-as

setup_file() {
	given_stand_in_install
	echo 'TASK_PROGRESS_BYTES=20480' >>"$BATS_FILE_TMPDIR/aibox/lib/task/transcript.sh"
	echo 'FORK_BUNDLE_BYTES=${CALLER_ENV[BUNDLE_BYTES]:-$FORK_BUNDLE_BYTES}' >>"$BATS_FILE_TMPDIR/aibox/lib/fork/result.sh"
	printf '%s\n' '#!/bin/bash' 'tee prompt | sed -n "1s/^run //p" | bash' >"$BATS_FILE_TMPDIR/aibox/services/claude/task"
}

setup() { given_project; }
teardown() { remove_project; }

# Prints the prompt that the agent would get for stdin.
prompt_of() {
	in_library cmd/task/request 'task_save_text "$HOME/prompt" -; cat "$HOME/prompt"'
}

# refused_prompt STATUS MESSAGE: for the one on stdin.
refused_prompt() {
	run "-$1" aibox task -f -
	contains "$output" "$2"
	equals "$(ls -A "$TASKS")" ''
	equals "$(boxes_left)" ''
}

@test "a prompt is read in each form that editors save, and what is not text is named" {
	local form
	for form in "${SAVED_FORMS[@]}"; do
		equals "$(saved_as "$form" <<<$'Fix the café ☕\nplease' | prompt_of | tr -d '\r')" $'Fix the café ☕\nplease'
	done
	equals "$(printf x | prompt_of)" x

	run -0 --separate-stderr prompt_of <<<$'caf\xe9'
	contains "$stderr" 'the prompt is not UTF-8'
	saved_as utf-16le <<<'' | refused_prompt 2 'the prompt is empty'
	iconv -t UTF-16LE <<<'No mark' | refused_prompt 1 'save it as UTF-8'
}

@test "a prompt of 1 MiB reaches the agent whole, and one byte more is refused" {
	{ echo Title && head -c $((1048576 - 6)) /dev/zero | tr '\0' x; } >"$HOME/largest"

	run -0 --separate-stderr aibox task -f <(saved_as bom <"$HOME/largest" | iconv -f UTF-8 -t UTF-16LE)

	equals "$(task_fact "$output" .title)" Title
	git show "$(aibox tasks fetch "$output"):prompt" | cmp - "$HOME/largest"
	aibox tasks clean
	echo >>"$HOME/largest"
	refused_prompt 1 'longer than 1 MiB' <"$HOME/largest"
}

@test "a transcript may reach its limit, one byte more fails the task, and the progress stays within its own" {
	local events='yes "{\"type\":\"text\",\"part\":{\"text\":\"under way, and far from done\"}}" | head -c'

	run -0 --separate-stderr aibox task "run $events 100000"

	equals "$(stat -c %s "$output/transcript.jsonl")" 100000
	contains "$stderr" 'The progress is at its limit of 20K. The rest is in transcript.jsonl.'
	(($(stat -c %s "$output/progress.log") < 22000))

	run -1 --separate-stderr aibox task "run $events 100001"

	contains "$stderr" 'The transcript has passed its limit of 98K'
	equals "$(task_fact "$output" .host.stopped_by) $(stat -c %s "$output/transcript.jsonl")" 'transcript-limit 100000'
}

@test "a bundle at its limit is fetched, and one byte more is refused" {
	local folder before bytes
	folder=$(aibox task 'Any work')
	before=$(repository_state) bytes=$(stat -c %s "$folder/result.bundle")

	BUNDLE_BYTES=$((bytes - 1)) run -1 aibox tasks fetch "$folder"
	contains "$output" "larger than $((bytes - 1))"
	equals "$(repository_state)" "$before"

	equals "$(git show "$(BUNDLE_BYTES=$bytes aibox tasks fetch "$folder"):prompt")" 'Any work'
}
