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

# bats test_tags=slow
@test "a force push names the commits that the branch loses" {
	local lost
	given_gate 'push: ["agent/*"], approve: true, force: true'
	commit_file kept one
	commit_file dropped two
	git commit -q --amend -m '<img src=x onerror=alert(1)><b>bold'
	lost=$(git rev-parse HEAD)
	git push -q "$UPSTREAM" HEAD:refs/heads/agent/work
	git reset -q --hard HEAD~
	commit_file instead three
	held agent/work --force
	given_console --no-open

	contains "$(aibox git pending)" "LOST ${lost:0:12}  <img"
	equals "$(aibox git pending --json | jq -c '.[].branches[] | [.lost_count, .lost[].id, .commit_count]')" "[1,\"$lost\",1]"
	in_browser console-pushes forced
}
