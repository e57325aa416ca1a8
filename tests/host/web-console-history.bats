#!/usr/bin/env bats
# What the console says of undo, revert and new commits: tests/browser/console-history.js.
# bats file_tags=slow
# shellcheck disable=SC2016 # The scripts are for the agent.

load ../support/common
load ../support/snapshot
load ../support/web

setup() {
	given_home
	given_stopped_box
	given_repository app
}

teardown() {
	remove_console
	remove_stopped_box
}

@test "undo warns that the user's edits go too, and a run whose commit stays is undone only in part" {
	given_repository other
	agent_run app 'echo agent >a.txt; git commit -qam agent; echo loose >loose'
	local record=$HOME/.local/share/aibox/boxes/default/history/runs/1.json
	jq '.receipt += {apis: [{name: "github", sent: 2, refused: 1, calls: []}], tools: null, memory: {killed: ["cc1"], fix: ""}}' "$record" >edited
	mv edited "$record"
	git -C app commit -q --allow-empty -m mine
	in_library 'settings/read history/runs' 'config_load; runs_begin "$1" claude' "$SHARE/other"
	echo mine >other/b.txt
	given_console --no-open

	in_browser console-history undo

	equals "$(<other/b.txt)" b
	contains "$(aibox undo --list)" 'undone in part'
}

@test "a revert shows what the choice takes back, with risky files and deletions first, and pages the rest" {
	mkdir app/many
	(cd app/many && seq -w 600 | xargs touch)
	aibox snapshot create both
	aibox snapshot create disk --disk-only
	aibox config set snapshots.share-limit 1K
	head -c 5000 /dev/zero >app/large
	aibox snapshot create uncovered
	rm -r app/many app/large
	mkdir app/.git/hooks app/zone
	touch app/.git/hooks/pre-push app/zone/{.envrc,new}
	given_console --no-open

	in_browser console-history revert

	equals "$(ls app)" $'a.txt\nb.txt\nzone'
	equals "$(aibox snapshot list --json | jq -c 'map(select(.origin == "revert") | [.target, .folders])')" '[["both",[]],["uncovered",[]]]'
}

@test "each new commit is listed under a branch that has it" {
	in_library 'settings/read guard/scan' 'config_load; guard_baseline'
	aibox review --accept --yes
	git -C app commit -q --allow-empty -m 'on both'
	git -C app switch -qc fix
	git -C app commit -q --allow-empty -m 'only on fix'
	git -C app switch -q main
	given_console --no-open

	in_browser console-history branches

	contains "$(aibox review)" "commit $(git -C app rev-parse fix), on fix"
}
