#!/usr/bin/env bats
# Folders that are moved or replaced under a running box. A real virtiofsd holds them, and the guest is a stand-in.

load ../support/link
load ../support/image

setup() {
	given_host
	given_empty_image
	WORK=$HOME/my\ work
	mkdir -p "$WORK" data/set
	echo first >"$WORK/file"
	ln -s data/set current
	aibox box create default --share "$WORK"
	given_linked_box default "share: $WORK" "mounts: [$HOME/current]"
	mkdir "$BOX_RUN/guest"
	in_library 'share/hide share/pins' 'config_load; mounts_load; mounts_save; pins_save; hide_write_list'
	start in_library vm/virtiofs 'process_record virtiofsd $$; virtiofs_serve "$BOX_RUN" "$BOX_DATA/journal"'
	eventually 20 test -S "$BOX_RUN/fs/sock"
	guest "mkdir -p '$WORK'"
}

teardown() {
	in_library base/process 'process_stop virtiofsd'
	remove_host
}

problems() {
	aibox status --json | jq -r '.problems[] | "\(.kind): \(.cause)"'
}

@test "a share that was moved and replaced shows in status, and nothing is started in the box until it is back" {
	local command
	mv "$WORK" work.old
	mkdir "$WORK"
	equals "$(problems)" "folder: $WORK is no longer the folder that box 'default' has: that one is now $HOME/work.old"
	contains "$(aibox status)" "that one is now $HOME/work.old"
	run -1 aibox status --check
	for command in 'exec true' shell start 'run claude' 'cp box:/etc/passwd .'; do
		# shellcheck disable=SC2086 # A list of words.
		run -1 aibox -b default $command </dev/null
		contains "$output" "that one is now $HOME/work.old"
		contains "$output" 'default restart'
	done

	rmdir "$WORK"
	mv work.old "$WORK"
	equals "$(problems)" ''
	aibox status --check
	aibox exec true
}

@test "a share that was deleted and made again, a moved parent and a link that was pointed elsewhere all count" {
	rm -r "$WORK"
	mkdir "$WORK"
	equals "$(problems)" "folder: $WORK is no longer the folder that box 'default' has: that one was moved or deleted"
	mv data archive
	contains "$(problems)" "$HOME/current is no longer the folder that box 'default' has: that one is now $HOME/archive/set"
	mv archive data
	run -0 problems
	lacks "$output" current
	ln -sfn data current
	contains "$(problems)" "that one is now $HOME/data/set"
}

@test "no other box is given the folder that the guest can still write under its new name" {
	mv "$WORK" work.old
	run -1 aibox box create other --share work.old
	contains "$output" "which box 'default' can write"
	aibox box create other --share elsewhere
}
