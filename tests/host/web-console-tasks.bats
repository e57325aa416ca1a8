#!/usr/bin/env bats
# The console's Tasks tab, with tasks that run without a VM: tests/browser/console-work.js.

load ../support/common
load ../support/task
load ../support/web

setup_file() {
	given_stand_in_install
	cp -R "$AIBOX_ROOT/web" "$BATS_FILE_TMPDIR/aibox/"
	ln -s "$AIBOX_ROOT/tests" "$BATS_FILE_TMPDIR/aibox/"
}

teardown() {
	remove_console
	remove_project
}

@test "a task is followed, stopped, fetched and discarded" {
	given_project
	aibox task --detach -f - 3>&- <<-'END'
		echo partial >.envrc
		echo '{"type": "text", "part": {"text": "<img src=x onerror=alert(1)><b>bold"}}'
		sleep 600
	END
	given_console --no-open

	in_browser console-work tasks

	equals "$(git show "$(git for-each-ref --format='%(refname)' refs/heads/aibox):.envrc")" partial
}
