#!/usr/bin/env bats
# How long a guest gets to shut down, with the limits made short. tests/vm/vm-slow-stop.bats has them at full length.

load ../support/link

setup() {
	given_host
	given_guest default
	DISK=$HOME/.local/share/aibox/boxes/default/state.qcow2
	CONSOLE=$HOME/.local/state/aibox/boxes/default/console.log
	mkdir -p "${CONSOLE%/*}"
}

teardown() { remove_host; }

# given_ending_guest ROUNDS STEP: once it is asked to stop it takes that step five times a second, and then ends cleanly.
given_ending_guest() {
	DISK=$DISK CONSOLE=$CONSOLE start timeout 300 bash -c 'until [[ -e $3/stopping ]]; do sleep 0.1; done
		for ((round = 0; round < $1; round++)); do eval "$2"; sleep 0.2; done; : >clean' bash "$1" "$2" "$BOX_RUN"
	in_library base/process "process_record qemu $!"
}

# stop_within LIMIT
stop_within() {
	in_library vm/state 'POWER_OFF_QUIET_SECONDS=3 POWER_OFF_NOTICE_SECONDS=2 POWER_OFF_LIMIT_SECONDS=$1; vm_stop' "$1"
}

@test "a guest that goes on writing to its disk is waited for, and the user is told" {
	given_ending_guest 35 'echo >>"$DISK"'
	run -0 stop_within 200
	contains "$output" 'is making progress'
	lacks "$output" 'power was cut'
	[[ -e clean ]]
}

@test "so is one whose systemd waits for a unit with a time limit" {
	given_ending_guest 35 'printf "A stop job is running for db (${round}s / 3min)\r" >>"$CONSOLE"'
	run -0 stop_within 200
	[[ -e clean ]]
}

@test "one that only waits, with no limit, loses its power" {
	given_ending_guest 1000 'printf "A stop job is running for db (${round}s / no limit)\r" >>"$CONSOLE"'
	run -0 stop_within 200
	contains "$output" 'made no progress for 3 s, so its power was cut'
	[[ ! -e clean ]]
}

@test "one that shows progress for ever loses its power at the limit" {
	given_ending_guest 1000 'echo >>"$DISK"'
	run -0 stop_within 4
	contains "$output" 'was still busy 4 s after'
	[[ ! -e clean ]]
}

@test "one whose share has died gets a short limit, since it can never finish" {
	given_ending_guest 1000 'echo >>"$DISK"'
	echo '1 0 ended' >"$BOX_RUN/virtiofsd.pid"
	run -0 in_library vm/state 'POWER_OFF_LOST_SHARE_SECONDS=3; vm_stop'
	contains "$output" 'was still busy 3 s after'
}

@test "a forced shutdown does not wait behind one that is waiting for the guest" {
	given_ending_guest 1000 'echo >>"$DISK"'
	start aibox shutdown
	eventually 30 test -s "$DISK"
	equals "$(aibox status --json | jq -r .state)" stopping
	aibox shutdown --force
	wait "${STARTED[-1]}"
	[[ ! -e clean ]]
}

@test "systemd gives the VM's unit more time than the guest can take" {
	local seconds
	seconds=$(sed -n 's/^TimeoutStopSec=//p' "$AIBOX_ROOT/services/host/aibox-vm@.service")
	in_library vm/power-off '(($1 > POWER_OFF_LIMIT_SECONDS + POWER_OFF_QUIET_SECONDS))' "$seconds"
}
