#!/usr/bin/env bats
# A running VM is found, whatever has happened to the runtime folder or the XDG variables.
# shellcheck disable=SC2030,SC2031 # Each test has its own variables.

load ../support/held-box

setup() {
	given_home
	given_empty_image
}

teardown() {
	end_started
	remove_home
}

disk_files() {
	jq .active "$BOX_DATA/disk.json"
	ls "$BOX_DATA/layers"
}

is_found_guarded_and_stopped() {
	local command before
	before=$(disk_files)
	equals "$(aibox status --json | jq -r '.state + " " + .problems[0].kind')" 'broken runtime'
	equals "$(aibox box list --json | jq -r '.[0].state')" broken
	lacks "$(aibox status)" 'was updated'
	for command in start 'exec true' 'snapshot create live'; do
		# shellcheck disable=SC2086 # A list of words.
		run -1 aibox $command
		contains "$output" 'its runtime folder was deleted'
	done
	equals "$(disk_files)" "$before"
	aibox shutdown
	has_ended "$QEMU"
	equals "$(box_state)" stopped
	aibox snapshot create cold
}

@test "with the runtime folder deleted the VM is found, its disk is left alone, and it can be stopped" {
	given_held_box
	rm -r "${XDG_RUNTIME_DIR:?}/aibox"
	is_found_guarded_and_stopped
}

@test "so is a VM of which no record is left, as one that an earlier aibox started" {
	given_held_box
	rm -r "${XDG_RUNTIME_DIR:?}/aibox" "$BOX_DATA/running"
	is_found_guarded_and_stopped
}

@test "a program of the user's that has the disk open is not ended, and the disk is not removed under it" {
	aibox box create default
	local state=$HOME/.local/share/aibox/boxes/default/state.qcow2
	start qemu-io -c 'sleep 300000' "$state"
	eventually 20 "$AIBOX_ROOT/build/bin/aibox-locked" "$state"
	run -1 aibox box remove default --yes
	contains "$output" 'a program that aibox did not start'
	kill -0 "${STARTED[0]}"
	[[ -f $state ]]
	end_started
	aibox box remove default --yes
}

@test "under other data, state and runtime folders a running box is the same box, until it stops" {
	given_held_box
	export XDG_DATA_HOME=$HOME/other-data XDG_STATE_HOME=$HOME/other-state
	XDG_RUNTIME_DIR='' run -0 aibox status
	contains "$output" 'running'
	contains "$output" "XDG_DATA_HOME=$HOME/.local/share XDG_STATE_HOME=$HOME/.local/state"
	aibox net allow example.org
	grep -q example.org "$BOX_RUN/proxy/policy"
	XDG_RUNTIME_DIR='' aibox shutdown --force
	has_ended "$QEMU"
	[[ ! -e other-data && ! -e other-state ]]
	equals "$(in_library '' 'echo "$DATA_DIR"')" "$HOME/other-data/aibox"
}

@test "a box that was started under its own data folder is found without that variable" {
	mv .local/share elsewhere
	XDG_DATA_HOME=$HOME/elsewhere given_held_box
	equals "$(box_state)" running
	aibox shutdown --force
	has_ended "$QEMU"
}

@test "a box of the same name with other settings and other disks is another box" {
	given_held_box
	export XDG_CONFIG_HOME=$HOME/second/config XDG_DATA_HOME=$HOME/second/data
	mkdir -p "$XDG_CONFIG_HOME/aibox/boxes"
	echo 'version: 1' >"$XDG_CONFIG_HOME/aibox/boxes/default.yaml"
	equals "$(box_state)" stopped
	aibox shutdown --force
	kill -0 "$QEMU"
}
