#!/usr/bin/env bats
# Which boxes get the IDE bridge.

load ../support/common

setup() {
	given_home
	mkdir app other
	given_box_config default "share: $HOME/app" 'ide: true'
	in_library share/mounts 'config_load; mounts_load; mkdir -p "$BOX_RUN" "$BOX_DATA"; mounts_save'
}

teardown() {
	remove_home
}

# Prints what the box would get: a process, a port and a lock file.
bridge() {
	in_library 'box/doors desktop/ide.guest desktop/ide.door' 'config_load; rm -f ide.lock; ide_door_configure; ide_guest_settings .
		! door_is_wanted ide || echo process; doors_forwards | grep -o ^3131 || true; [[ ! -e ide.lock ]] || echo lock' | xargs
}

@test "a box has the bridge only while it is on, for the share that the box started with" {
	equals "$(bridge)" 'process 3131 lock'
	given_box_config default "share: $HOME/app"
	equals "$(bridge)" ''
	given_box_config default "share: $HOME/other" 'ide: true'
	equals "$(bridge)" ''
	given_box_config default 'share: none' "mounts: [{host: $HOME/app, writable: true}]" 'ide: true'
	equals "$(bridge)" ''
}

@test "a task's box and an opened snapshot never have the bridge" {
	local mark
	for mark in task sealed; do
		equals "$(bridge)" 'process 3131 lock'
		touch "$HOME/.local/share/aibox/boxes/default/$mark"
		equals "$(bridge)" ''
		rm "$HOME/.local/share/aibox/boxes/default/$mark"
	done
}
