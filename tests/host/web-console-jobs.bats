#!/usr/bin/env bats
# The console's jobs, warnings, forms and settings in Chromium. The scenes are in tests/browser/console-jobs.js.

load ../support/common
load ../support/snapshot
load ../support/web

setup() {
	given_home
}

teardown() {
	remove_console
	remove_stopped_box
}

# on_stopped_box SCENE
on_stopped_box() {
	given_stopped_box 'network: none'
	given_console --no-open
	in_browser console-jobs "$1"
}

@test "a double click starts one job, and a job that failed or warned stays until dismissed, and then in the history" {
	on_stopped_box kept
}

# bats test_tags=slow
@test "a listing's warning stays above the tab, and a plan's is in its dialog" {
	on_stopped_box warnings
}

# bats test_tags=slow
@test "Services says why all is off, and a message's log is one click away" {
	on_stopped_box tunnel
}

# bats test_tags=slow
@test "a form keeps its error and its input, also when it was hidden, and titles use the page's words" {
	on_stopped_box forms
}

# bats test_tags=slow
@test "a first setup keeps its answers through a typo, a reload and a failed build" {
	given_console --no-open
	in_browser console-jobs firstSetup
}

# bats test_tags=slow
@test "each common setting is changed from the page" {
	on_stopped_box settings
}

# bats test_tags=slow
@test "names are hidden and shown again, and space is freed only once its plan is agreed" {
	on_stopped_box hiddenAndDisk
}
