#!/usr/bin/env bats
# What a boot leaves out or bounds, and what must work all the same.

load ../support/box

setup() { given_box; }

@test "binfmt is passed over at boot, and is set up once a package brings a rule" {
	equals "$(aibox exec systemctl show --value --property=ActiveState systemd-binfmt)" inactive
	as_box_root 'rule=/usr/lib/binfmt.d/other-cpu.conf; echo ":other-cpu:E::other::/usr/bin/cat:" >$rule
		systemctl start systemd-binfmt; rm $rule; grep -x enabled /proc/sys/fs/binfmt_misc/other-cpu; systemctl stop systemd-binfmt'
}

@test "whatever QEMU prints goes to a bounded log" {
	local log output
	log=$(in_library virt virt_qemu_log) output=/proc/$(box_pid qemu)/fd/2
	{ head -c 25M /dev/zero && echo last; } >>"$output"
	eventually 60 eval 'tail -c 5 "$log" | grep -aq last'
	(($(cat "$log"* | wc -c) <= 20 << 20))
	truncate -s 0 "$log"*
}
