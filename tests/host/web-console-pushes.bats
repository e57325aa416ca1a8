#!/usr/bin/env bats
# Held pushes in the console's inbox, with the real gate and upstream: tests/browser/console-pushes.js.

load ../support/git-gate
load ../support/web

teardown() {
	remove_console
	end_started
	remove_home
}

@test "one held push is approved and another rejected, after they were shown as text" {
	given_gate 'push: ["agent/*"], approve: true'
	commit_file .envrc 'echo one'
	git commit -q --amend -m '<img src=x onerror=alert(1)><b>bold'
	held agent/good
	commit_file other two
	held agent/bad
	given_console --no-open

	in_browser console-pushes pushes

	equals "$(upstream for-each-ref --format='%(refname) %(objectname)' refs/heads/agent)" "refs/heads/agent/good $(git rev-parse HEAD~)"
}
