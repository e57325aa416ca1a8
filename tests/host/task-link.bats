#!/usr/bin/env bats
# Cutting a task's box off, with the real tunnel and doors.
# shellcheck disable=SC2016 # For the other shells.

load ../support/link

setup() { given_host; }
teardown() { remove_host; }

@test "a task's box that is sealed loses the proxy and the broker, open connections too, and keeps its link" {
	export AIBOX_BOX=task-0
	in_library '' 'write_file "$BOX_DATA/task" true'
	given_linked_box task-0
	start guest 'exec 5<>/dev/tcp/127.0.0.1/3128 6<>/dev/tcp/127.0.0.1/3129; touch open; cat <&5 >heard; cat <&6 >>heard; touch closed'
	eventually 10 test -e "$BATS_TEST_TMPDIR/task-0-home/open"

	host_library task/box 'task_paths 0; task_box_seal'

	eventually 10 test -e "$BATS_TEST_TMPDIR/task-0-home/closed"
	for port in 3128 3129; do
		run -1 guest ": <>/dev/tcp/127.0.0.1/$port"
		contains "$output" 'Connection refused'
	done
	aibox tunnel restart
	guest true
}
