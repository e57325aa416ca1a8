#!/usr/bin/env bats
# What a boot leaves out or bounds, and what must work all the same.

load ../support/box

setup() { given_box; }

@test "an emulated guest's other units wait for the link, and one with KVM is left as it is" {
	local accelerator units=()
	for accelerator in emulation kvm; do
		mkdir -p "$BATS_TEST_TMPDIR/$accelerator/run/systemd/system/sysinit.target.wants"
		in_library vm/head-start.guest "ACCELERATOR=$accelerator; head_start_guest_root '$BATS_TEST_TMPDIR/$accelerator'"
		units+=("$(find "$BATS_TEST_TMPDIR/$accelerator" -name '*.service' | wc -l)")
	done
	equals "${units[*]}" '2 0'
	[[ $(aibox status --json | jq -r .accelerator) == emulation ]] || return 0
	as_box_root 'systemctl start basic.target; systemctl is-active aibox-head-start aibox-trim systemd-journald
		(($(systemctl show --value -p ActiveEnterTimestampMonotonic aibox-head-start) <=
			$(systemctl show --value -p InactiveExitTimestampMonotonic systemd-journald)))'
}

@test "an emulated guest's virtio devices have no event indexes, with which one missed signal hangs a queue" {
	local offered=1
	[[ $(aibox status --json | jq -r .accelerator) == kvm ]] || offered=0
	# The 30th character is feature 29, VIRTIO_F_EVENT_IDX.
	equals "$(in_box 'cut -c 30 /sys/bus/virtio/devices/*/features | sort -u')" "$offered"
}

@test "binfmt is passed over at boot, and is set up once a package brings a rule" {
	equals "$(aibox exec systemctl show --value --property=ActiveState systemd-binfmt)" inactive
	as_box_root 'rule=/usr/lib/binfmt.d/other-cpu.conf; echo ":other-cpu:E::other::/usr/bin/cat:" >$rule
		systemctl start systemd-binfmt; rm $rule; grep -x enabled /proc/sys/fs/binfmt_misc/other-cpu; systemctl stop systemd-binfmt'
}

@test "whatever QEMU prints goes to a bounded log" {
	local log output
	log=$(in_library vm/libvirt virt_qemu_log) output=/proc/$(box_pid qemu)/fd/2
	{ head -c 25M /dev/zero && echo last; } >>"$output"
	eventually 60 eval 'tail -c 5 "$log" | grep -aq last'
	(($(cat "$log"* | wc -c) <= 20 << 20))
	truncate -s 0 "$log"*
}
