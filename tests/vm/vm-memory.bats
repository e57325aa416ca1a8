#!/usr/bin/env bats
# A program that takes more memory than its box has.

load ../support/box
load ../support/model

teardown() {
	aibox box remove small --yes
}

# bats test_tags=slow
@test "the link and the agent outlive a hog, and status and the receipt say that memory ran out; a clone has the box's tools" {
	local master hog='python3 -c "import os; held = [os.urandom(1 << 20) * 8 for _ in range(400)]"'
	given_running_box
	in_box 'echo tool >/var/tmp/cloned; touch ~/.claude/login'
	aibox box clone default small --share "$BATS_TEST_TMPDIR/small"
	in_box 'rm /var/tmp/cloned ~/.claude/login'
	aibox shutdown --yes
	export AIBOX_BOX=small
	aibox config set memory 1G
	aibox start
	equals "$(in_box 'cat /var/tmp/cloned; hostname; ls ~/.claude' | xargs)" 'tool small'
	eventually 120 in_box 'pgrep -x earlyoom && grep zram /proc/swaps'
	master=$(box_pid tunnel/master)
	equals "$(aibox status --json | jq .out_of_memory)" null

	cd "$BATS_TEST_TMPDIR/small"
	run -0 aibox run claude -- -p "RUN: $hog" </dev/null

	contains "$output" MOCK_DONE
	contains "$output" 'ran out, so python3 was ended; give the box more: aibox -b small config set memory 2G'
	equals "$(box_pid tunnel/master)" "$master"
	aibox config set memory 2G
	equals "$(aibox status --json | jq -c '[.out_of_memory.killed, .memory]')" "[\"python3\",$((1 << 30))]"
	run -0 aibox run claude -- --version </dev/null
	lacks "$output" 'ran out'
}
