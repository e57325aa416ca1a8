#!/usr/bin/env bats
# The console's actions that reboot the box or need a web UI in it: tests/browser/console-running.js.

# bats file_tags=slow

load ../support/box
load ../support/web

setup() {
	given_box
	# A stand-in for the desktop's VS Code.
	mkdir "$BATS_TEST_TMPDIR/bin"
	printf '#!/bin/sh\necho "$*" >~/code-ran\n' | install /dev/stdin "$BATS_TEST_TMPDIR/bin/code"
	PATH=$BATS_TEST_TMPDIR/bin:$PATH given_console --no-open
}

teardown() {
	remove_console
	restore_box_settings
}

@test "a built-in service shows its password, goes on the LAN, restarts and shows its log" {
	in_browser console-running builtInService
}

@test "it reverts the disk, names a live session before a shutdown, and starts a box that outlives it" {
	in_browser console-running power
}

@test "the tunnel restarts under a VM that stays, and a restart takes up a new setting" {
	in_browser console-running restarts
}

@test "VS Code opens on the desktop after its warning, and in the browser with no password asked" {
	in_browser console-running editors
	as_box_root 'systemctl stop aibox-web@vscode-server.service'
}
