#!/usr/bin/env bats
# What the host prepares for each of a locked box's boots. tests/vm/locked.bats boots them.
# shellcheck disable=SC2016 # For the library's shell.

load ../support/image

setup() {
	given_home
	given_empty_image
	given_box_config default 'disk: 6G'
	DATA=$HOME/.local/share/aibox/boxes/default
	RUN=$(in_library box/boot 'mkdir -p "$BOX_DATA"; kind_lock "$BOX_DATA"; config_load; boot_check; echo "$BOX_RUN"')
}

teardown() { remove_home; }

xpath() {
	xmllint --xpath "$1" "$RUN/domain.xml"
}

@test "the boot that can write the system has no state disk mounted, and the locked one cannot write the system" {
	in_library box/boot 'config_load; boot_check; boot_prepare; lock_system_is_due'
	equals "$(xpath 'count(//disk[target/@dev="vda"]/readonly)')" 0
	lacks "$(<"$RUN/guest/fstab.system")" /dev/vdb
	cmp "$RUN/guest/init" "$AIBOX_ROOT/services/guest/init"

	in_library box/boot 'config_load; disk_lock; boot_check; boot_prepare; ! lock_system_is_due'

	virt-xml-validate "$RUN/domain.xml" domain
	equals "$(xpath 'concat(count(//disk[target/@dev="vda"]/readonly), count(//disk[target/@dev="vdb"]/readonly))')" 10
	contains "$(xpath 'string(//cmdline)')" ' ro lockdown=confidentiality '
	contains "$(<"$RUN/guest/fstab.system")" /dev/vdb
	cmp "$RUN/guest/init" "$AIBOX_ROOT/services/guest/locked/init"
	# The setting "disk" now stands for the state disk, which has yet to grow.
	equals "$(in_library vm/disk-record disk_size) $(<"$RUN/grow-to")" "$((4 << 30)) $((6 << 30))"
}

@test "status says that a box is locked, and a snapshot or an update is refused before any start" {
	local command
	contains "$(aibox status)" 'no sudo'
	equals "$(aibox status --json | jq .locked)" true
	for command in 'snapshot create' 'update os' 'update claude'; do
		# shellcheck disable=SC2086 # Its words.
		run -1 aibox $command
		contains "$output" "box 'default' is locked"
	done
	rm "$DATA/locked"
	lacks "$(aibox status)" Locked
	aibox snapshot create
}

# first_boot STATUS: ends the first boot of a guest whose freeze has that status, and prints what it was told to install.
first_boot() {
	in_library box/boot 'config_load; boot_check; boot_prepare; lock_system_with codex; FREEZE_STATUS=$1
		forwards_sync() { :; }
		box_run_provisioner() { grep HARNESSES "$BOX_RUN/guest/settings/provision.sh"; }
		link_run() { return "$FREEZE_STATUS"; }
		lock_system' "$1"
}

@test "the first boot also installs the agent that was asked for, and a disk that was not written out is not locked" {
	run -1 first_boot 1
	contains "$output" 'cannot be locked'
	equals "$(jq .locked "$DATA/disk.json")" null
	[[ ! -e $RUN ]]

	run -0 first_boot 0

	contains "$output" "'codex'"
	equals "$(jq .locked "$DATA/disk.json")" true
}

@test "the guest mounts the folders that a feature adds, as well as those of the settings" {
	mkdir extra
	in_library box/boot 'config_load; boot_check; mounts_add "$HOME/extra" /extra false; boot_prepare'
	contains "$(<"$RUN/guest/fstab.shares")" ' /extra none bind'
}
