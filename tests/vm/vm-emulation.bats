#!/usr/bin/env bats

load ../support/box

setup() {
	given_box
}

@test "the guest's kernel survives patching its own code while another CPU runs it" {
	local boot
	boot=$(aibox exec cat /proc/sys/kernel/random/boot_id)
	# Each write patches the scheduler, which the pipe keeps busy.
	run -0 timeout 120 "$AIBOX_ROOT/aibox" exec sudo bash -c 'yes | dd bs=1 of=/dev/null &
		for round in {1..400}; do echo $((round % 2)) >/proc/sys/kernel/sched_schedstats; done
		kill $!; cat /proc/sys/kernel/random/boot_id'
	contains "$output" "$boot"
}
