#!/usr/bin/env bats
# The console's actions that reboot the box or need a web UI in it: tests/browser/console-running.js.

load ../support/box
load ../support/web

setup() {
	given_box
	given_console --no-open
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
