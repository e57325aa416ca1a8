#!/usr/bin/env bats
# Guests that take over a minute to shut down.

# bats file_tags=slow

load ../support/box

setup() { given_box; }

# given_slow_unit TIME_LIMIT SCRIPT: the script runs when the guest shuts down.
given_slow_unit() {
	as_box_root 'echo "$2" >/run/slow; systemd-run --unit=slow --remain-after-exit -p "TimeoutStopSec=$1" -p "ExecStop=/bin/sh /run/slow" true' "$@"
}

@test "a unit that writes for 80 s, with no time limit, is waited for" {
	given_slow_unit infinity 'for n in $(seq 16); do echo $n >>/var/tmp/written; sync; sleep 5; done'
	run -0 aibox restart --yes
	contains "$output" 'is making progress'
	lacks "$output" 'power was cut'
	equals "$(aibox exec tail -n 1 /var/tmp/written)" 16
}

@test "a unit that is silent for 130 s, within its own time limit, is waited for" {
	given_slow_unit 3min 'sleep 130; echo done >/var/tmp/silent'
	run -0 aibox restart --yes
	lacks "$output" 'power was cut'
	equals "$(aibox exec cat /var/tmp/silent)" 'done'
}

@test "a unit that hangs costs the guest its power" {
	given_slow_unit infinity 'sleep infinity'
	run -0 aibox shutdown --yes
	contains "$output" 'made no progress for 60 s, so its power was cut'
}

@test "a box that is killed while it shuts down, as after 5 s of a logout on Ubuntu, has written out its files" {
	local qemu supervisor
	given_slow_unit 3min 'sleep 170'
	qemu=$(box_pid qemu) supervisor=$(box_pid vm)
	# Nothing but the request to shut down may write them.
	as_box_root 'sysctl -q vm.dirty_writeback_centisecs=0; mount -o remount,commit=600 /; seq 100000 >/var/tmp/unsynced'
	kill -TERM "$supervisor"
	eventually 120 grep -aq ' / 3min' "$HOME/.local/state/aibox/boxes/default/console.log"
	kill -KILL "$supervisor" "$qemu"
	eventually 30 has_ended "$qemu"
	aibox start
	equals "$(aibox exec tail -n 1 /var/tmp/unsynced)" 100000
}
