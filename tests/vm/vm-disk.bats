#!/usr/bin/env bats
# The records and the space of a box that is running.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/box

@test "a running box's disk is copied as it is now with no new layer, and its lost description is put back" {
	local data=$HOME/.local/share/aibox/boxes layers
	given_box
	aibox snapshot create storage --disk-only
	layers=$(ls "$data/default/layers")
	in_box 'echo written-just-now >/var/tmp/unsynced'
	rm "$data/default/disk.json"

	run -0 in_library 'vm/disk-lend history/begin' 'config_load; history_begin; disk_lend_copy copy; history_end'

	contains "$output" 'disk.json is missing, so it was put back'
	equals "$(ls "$data/default/layers")" "$layers"
	copy=$data/copy/layers/$(jq -r .active "$data/copy/disk.json").qcow2
	qemu-img check -q "$copy"
	grep -qa written-just-now "$copy"
	in_box 'rm /var/tmp/unsynced'
	rm -r "$data/copy"
	aibox snapshot delete storage --yes
	aibox disk prune --yes
	aibox status --check
}
