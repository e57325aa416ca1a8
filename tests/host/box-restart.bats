#!/usr/bin/env bats
# What stops a box and starts it again looks first whether it could start.

load ../support/held-box

setup() {
	given_home
	given_empty_image
	given_held_box
}

teardown() {
	end_started
	remove_home
}

# is_left_running CAUSE COMMAND...
is_left_running() {
	run -1 aibox "${@:2}" --yes
	contains "$output" "$1"
	contains "$output" 'so it was left running'
	kill -0 "$QEMU"
	equals "$(ls "$XDG_RUNTIME_DIR/aibox")" "${BOX_RUN##*/}"
}

@test "restart leaves a box running whose share, disk, boot files, authorities or size would fail the start" {
	mv work moved
	is_left_running 'there is no such folder' restart
	mv moved work

	mv "$IMAGE/disk.qcow2" saved
	is_left_running "$IMAGE/disk.qcow2 is missing" restart --force
	mv saved "$IMAGE/disk.qcow2"

	cp "$IMAGE/boot/initrd" saved
	echo changed >>"$IMAGE/boot/initrd"
	is_left_running 'do not match their SHA-256 sums' restart
	mv saved "$IMAGE/boot/initrd"

	echo "ca-certs: [$HOME/gone.pem]" >.config/aibox/config.yaml
	is_left_running gone.pem restart
	rm .config/aibox/config.yaml

	in_library box/restart 'config_load; restart_check'
	run -1 in_library box/restart 'config_load; CONFIG[cpus]=300; restart_check'
	contains "$output" 'QEMU cannot make the machine'
}

@test "settings that were changed during the stop, and cannot start, give way to those that were checked" {
	run -0 in_library box/restart 'boot_afresh() { echo "boots with ${CONFIG[share]}"; exit; }
		config_load; restart_check; restart_stop --force
		echo "share: $HOME/missing" >"$BOX_CONFIG"
		restart_finish'
	contains "$output" 'starts with those from before'
	contains "$output" "boots with $HOME/work"
}

@test "a command that fails after it has stopped the box starts it again" {
	run -1 in_library box/restart 'config_load; restart_stop --force; die "the work failed"'
	contains "$output" "Starting box 'default' again"
	# This image holds no kernel, so the start gets as far as QEMU.
	contains "$output" 'libvirt could not start the VM'
}

@test "a stop succeeds while files are being made in the runtime folder" {
	start bash -c 'for name in {1..100000}; do : >"$1/sessions.$name" || exit; done 2>/dev/null' bash "$BOX_RUN"
	eventually 20 test -e "$BOX_RUN/sessions.100"
	aibox shutdown --force
	[[ ! -e $BOX_RUN ]]
}
