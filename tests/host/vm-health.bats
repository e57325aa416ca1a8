#!/usr/bin/env bats
# A guest that cannot be worked in, with a stand-in for it. tests/vm/vm-recovery.bats has the real thing.

load ../support/link

setup() {
	given_host
	given_linked_box default
	: >"$BOX_RUN/mounts"
	CONSOLE=$HOME/.local/state/aibox/boxes/default/console.log
}

teardown() { remove_host; }

state_is() {
	[[ $(aibox status --json | jq -r '"\(.state) \(.problems | map(.kind) | join(","))"') == "$1" ]]
}

@test "an sshd that fails is named with the way back, and the box recovers when it works again" {
	local key=$HOME/.local/share/aibox/boxes/default/ssh/host_key
	cp "$key" saved
	: >"$key"
	echo 'aibox: sshd failed: no hostkeys available' >>"$CONSOLE"
	run -1 aibox tunnel restart
	contains "$output" 'no hostkeys available'
	state_is 'broken link'
	run -1 aibox exec true
	contains "$output" "the guest's SSH server fails: no hostkeys available"
	contains "$output" 'aibox snapshot revert NAME --disk-only'
	contains "$output" 'aibox box reset'

	cat saved >"$key"
	eventually 60 aibox status --check
	state_is 'running '
}

@test "in emergency mode a box is broken and takes no agent, but can be repaired from inside" {
	guest 'printf "the guest is in emergency mode \033]0;title\a\n" >/run/aibox/emergency'
	echo 'aibox: emergency' >>"$CONSOLE"
	equals "$(aibox box list --json | jq -r '.[0].state')" broken
	state_is 'broken emergency'
	run -1 aibox status --check
	run -0 aibox status
	contains "$output" 'emergency mode ?]0;title?'
	run -1 aibox start
	contains "$output" 'aibox shell'
	run -1 aibox -b default run claude
	contains "$output" 'emergency mode'

	run -0 aibox exec rm /run/aibox/emergency
	contains "$output" 'is broken'
	echo 'aibox: over' >>"$CONSOLE"
	aibox status --check
}

@test "a panic on the console counts only when the guest no longer answers" {
	echo '[ 9.1] Kernel panic - not syncing: Attempted to kill init!' >>"$CONSOLE"
	state_is 'running '
	aibox tunnel stop
	echo '[ 9.2] end of trace' >>"$CONSOLE"
	state_is 'broken crash'
	contains "$(aibox status)" 'Attempted to kill init'
}
