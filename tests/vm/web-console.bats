#!/usr/bin/env bats
# The console in Chromium, on a running box. The scene is in tests/browser/console-running.js.

load ../support/box
load ../support/web

setup() {
	given_box
	given_console --no-open
}

teardown() {
	remove_console
	restore_box_settings
	aibox snapshot list --json | jq -r '.[] | select(.name == "clicked" or .target == "clicked").name' |
		xargs -r "$AIBOX_ROOT/aibox" snapshot delete --yes
}

@test "a service turns green, a blocked host is allowed, a snapshot is reverted, and closing the tab ends it" {
	in_browser console-running dayToDay
	wait "$WEB_PID"
}
