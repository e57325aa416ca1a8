#!/usr/bin/env bats
# Tasks side by side, and the ways that one is stopped, with real boxes and the real Claude Code.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts hold scripts for the guest.

# bats file_tags=slow

load ../support/box
load ../support/task

setup_file() {
	given_model anthropic
	# Each task is a VM of its own, and a small machine has room for two.
	aibox -b default shutdown
}

teardown_file() {
	remove_model
	restore_box_settings
}

setup() {
	git init -q "$SHARE/task-$BATS_SUITE_TEST_NUMBER"
	cd "$SHARE/task-$BATS_SUITE_TEST_NUMBER" || return
	commit_file tracked first
}

teardown() {
	local id
	for id in $(aibox tasks list --json | jq -r '.[].id'); do
		aibox tasks cancel "$id" 2>/dev/null
		aibox tasks clean "$id" --yes
	done
}

ENDLESS='RUN: echo partial >partial; sleep 3000'

# in_task FOLDER SCRIPT: in that task's clone.
in_task() {
	aibox -b "task-${1##*/}" exec sh -ec "cd ~/task-${1##*/}; $2"
}

has_begun() {
	grep -qs '> Bash' "$1/progress.log" && in_task "$1" 'test -e partial'
}

@test "two detached tasks stay apart, and one outlives a lost link while the other is salvaged from its disk" {
	local one two
	one=$(aibox task --detach 'RUN: echo one >partial; touch /var/tmp/one; until test -e /tmp/go; do sleep 1; done' 3>&-)
	two=$(aibox task --detach --clean "$ENDLESS" 3>&-)
	eventually 400 has_begun "$one"
	eventually 400 has_begun "$two"

	in_task "$two" 'test ! -e /var/tmp/one; sync'
	[[ ! -e partial ]]
	run -1 in_task "$one" "sudo touch \"$READ_ONLY/new\""
	kill "$(AIBOX_BOX=task-${one##*/} box_pid tunnel/master)"
	kill -KILL "$(AIBOX_BOX=task-${two##*/} box_pid qemu)"
	eventually 120 in_task "$one" 'touch /tmp/go'
	aibox tasks show "$one" --follow
	aibox tasks show "$two" --follow

	task_is "$one" finished
	equals "$(jq -s 'map(select(.type == "result")) | length' "$one/transcript.jsonl")" 1
	equals "$(task_fact "$two" '[.state, .host.stopped_by, .host.work]')" '["interrupted","box-ended","disk"]'
	equals "$(git show "$(aibox tasks fetch "$one"):partial")" one
	equals "$(git show "$(aibox tasks fetch "$two" 3>&-):partial")" partial
	equals "$(boxes_left)" ''
	lacks "$(aibox snapshot list --json)" task-
}

@test "a task that never ends is stopped at its time, and returns its partial work" {
	run -1 --separate-stderr aibox task --timeout "${AIBOX_TEST_TASK_TIMEOUT:-90s}" "$ENDLESS"

	task_is "$output" timed-out
	equals "$(git show "$(aibox tasks fetch "$output"):partial")" partial
}

@test "a task is stopped at its limit of tokens, and returns its partial work" {
	run -1 --separate-stderr aibox task --max-tokens 1k $'USAGE: 2000 10\nRUN: echo partial >partial; curl -s http://other.example.org'

	equals "$(task_fact "$output" '[.state, .host.tokens, .host.network.blocked[0].host]')" '["out-of-tokens",2010,"other.example.org"]'
	grep -q other.example.org "$output/network.log"
	equals "$(git show "$(aibox tasks fetch "$output"):partial")" partial
}

@test "a killed command takes its VM with it, and the work is not lost" {
	local folder qemu
	"$AIBOX_ROOT/aibox" task "$ENDLESS" >"$BATS_TEST_TMPDIR/folder" 3>&- &
	eventually 60 test -s "$BATS_TEST_TMPDIR/folder"
	folder=$(<"$BATS_TEST_TMPDIR/folder")
	eventually 400 has_begun "$folder"
	qemu=$(AIBOX_BOX=task-${folder##*/} box_pid qemu)

	kill -KILL $!
	aibox tasks show "$folder" --follow

	run -1 in_library base/process 'process_identity _ "$1"' "$qemu"
	task_is "$folder" interrupted
	equals "$(git show "$(aibox tasks fetch "$folder"):partial")" partial
}

@test "each agent of the image completes a task, and its use of a tool shows as progress" {
	local harness provider
	for provider in openai deepseek; do
		aibox config set --global "providers.$provider.upstream" "$(aibox config get providers.anthropic.upstream)"
		aibox key set "$provider" <<<"$MODEL_KEY"
	done
	for harness in ${AIBOX_TEST_HARNESSES//,/ }; do
		[[ -f $AIBOX_ROOT/services/harness/$harness/task ]] || continue
		run -0 --separate-stderr aibox task --harness "$harness" "RUN: echo $harness >made"

		grep -q "^  | > .*echo $harness >made" <<<"$stderr"
		contains "$stderr" '  | MOCK_DONE'
		equals "$(git show "$(aibox tasks fetch "$output"):made")" "$harness"
	done
}
