#!/usr/bin/env bats
# A task's limits at their true sizes, with a stand-in for its VM.
# shellcheck disable=SC2154 # bats sets stderr.

# bats file_tags=slow

load ../support/task

setup_file() {
	given_stand_in_install
	cp "$AIBOX_ROOT/lib/task/transcript.sh" "$BATS_FILE_TMPDIR/aibox/lib/task/"
}

setup() { given_project; }
teardown() { remove_project; }

@test "a transcript of 256 MiB is kept, and a longer one fails the task" {
	run -0 --separate-stderr aibox task 'head -c 256M /dev/zero'
	equals "$(stat -c %s "$output/transcript.jsonl")" $((256 << 20))

	run -1 --separate-stderr aibox task 'head -c 256M /dev/zero; echo'
	contains "$stderr" 'The transcript has passed its limit of 256M'
	equals "$(stat -c %s "$output/transcript.jsonl")" $((256 << 20))
}

@test "a guest that hands over more than 2 GiB is cut off, and its disk is kept" {
	truncate -s 1T "$HOME/forged"

	run -1 --separate-stderr aibox task 'touch work'

	contains "$stderr" 'larger than 2.0G'
	equals "$(task_fact "$output" .host.work)" refused
	equals "$(find "$output" -size +1M)" ''
	contains "$(boxes_left)" "task-${output##*/}"
}
