#!/usr/bin/env bats
# A first setup from the console, in a home that is empty: tests/browser/console-running.js.

# bats file_tags=slow

load ../support/box
load ../support/web

setup() {
	# One guest at a time.
	aibox -b default shutdown --yes
	given_box_home "$BATS_TEST_TMPDIR/home"
	rm -rf "$HOME/.local"
	cd "$HOME" || return
	given_console --no-open
}

teardown() {
	remove_console
	remove_box_home
}

@test "it says why it failed, goes on with its progress shown, and ends with a running box that has the answers" {
	in_browser console-running firstSetup

	in_box 'claude --version >"$1/version"' "$HOME/my project"
	contains "$(<"$HOME/my project/version")" 'Claude Code'
	equals "$(aibox config get network)" none
}
