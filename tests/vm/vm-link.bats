#!/usr/bin/env bats
# The link comes back by itself, and an agent outlives it.

load ../support/box
load ../support/model

setup() {
	given_box
}

teardown() {
	terminal_stop
}

@test "a master that is killed in the middle of a transfer returns with its forwards" {
	local master
	master=$(box_pid tunnel/master)
	aibox exec sh -c 'touch started; cat /dev/zero' >/dev/null 2>"$BATS_TEST_TMPDIR/error" 3>&- &
	eventually 30 test -e started
	kill -9 "$master"
	eventually 120 link_replaced "$master"
	proxy_answers
	contains "$(<"$BATS_TEST_TMPDIR/error")" 'was lost'
}

@test "the tunnel outlasts a stream of wake-ups, which end its waits" {
	local tunnel ticks
	tunnel=$(box_pid tunnel)
	ticks=$(in_library runtime/supervisors 'for _ in {1..600}; do tunnel_wake; pause 0.005; echo "$(<"$BOX_RUN/tunnel/tick.pid")"; done')
	(($(sort -u <<<"$ticks" | grep -c .) > 2))
	equals "$(box_pid tunnel)" "$tunnel"
}

# The host dates a new file in the share, between two looks at the guest's clock.
clock_is_right() {
	in_box 'before=$EPOCHREALTIME; : >dated; after=$EPOCHREALTIME
		awk "BEGIN { dated = $(stat -c %.6Y dated); exit !(dated > $before - 0.25 && dated < $after + 0.25) }"'
}

@test "after a pause the guest's clock is set again, forwards or back" {
	in_library 'vm/pause vm/state' 'vm_pause; sleep 2; vm_resume'
	eventually 60 clock_is_right
	as_box_root 'date -s "3 hours"'
	run -1 clock_is_right
	aibox snapshot create clock
	eventually 60 clock_is_right
	aibox snapshot delete clock --yes
}

@test "after a sleep of the host, the guest's clock is set again" {
	as_box_root 'date -s "3 hours ago"'
	local tunnel
	tunnel=$(box_pid tunnel)
	# To the tunnel, a sleep is a wait that took far longer than it asked for.
	kill -STOP "$tunnel"
	sleep 13
	kill -CONT "$tunnel"
	eventually 60 clock_is_right
}

# bats test_tags=slow
@test "an interactive Claude Code outlives a killed master and a closed terminal" {
	terminal_start "$AIBOX_ROOT/aibox" run claude
	terminal_shows 'Claude Code' 300
	local agent master
	agent=$(aibox exec pgrep -ox claude)
	master=$(box_pid tunnel/master)
	kill -9 "$master"
	eventually 120 link_replaced "$master"
	eventually 60 in_box 'test -x /run/aibox/agents/*.socket'
	terminal_stop

	eventually 60 in_box '! test -x /run/aibox/agents/*.socket'
	run -1 aibox restart </dev/null
	contains "$output" "claude in $PROJECT (detached)"
	terminal_start "$AIBOX_ROOT/aibox" run claude
	terminal_shows 'Reattach?'
	terminal_type ''
	terminal_shows 'Claude Code' 120
	equals "$(aibox exec pgrep -ox claude)" "$agent"
	terminal send-keys -l /exit
	terminal_shows /exit
	terminal send-keys Enter
	terminal_shows 'ended with 0' 120
}
