#!/usr/bin/env bats
# Tasks and workspaces in "aibox ps", and the notices of detached tasks, with stand-ins for their VMs.
# shellcheck disable=SC2016 # Prompts are scripts for the agent.

load ../support/common
load ../support/task
load ../support/notices

setup_file() { given_stand_in_install; }
setup() { given_project; }
teardown() { remove_project; }

@test "a task is listed until it is fetched, a workspace always, and a detached task's end is told" {
	local id
	given_notify_command "'$AIBOX_ROOT/aibox' tasks diff \$AIBOX_NAME --stat >~/seen"
	equals "$(aibox ps --json)" '[]'
	id=$(aibox task --detach $'# Add\033 one\ntouch one; for _ in {1..600}; do [ -e '"$HOME"$'/go ] || sleep 0.1; done')
	id=${id##*/}
	await_ps 'map([.kind, .id, .box, .project, .harness, .state, .branch, .tokens, (.since | type)])' \
		"[[\"task\",\"$id\",\"task-$id\",\"default\",\"claude\",\"working\",\"aibox/task-$id\",0,\"number\"]]"
	touch ~/go
	eventually 60 told_of finished
	equals "$(jq -r '.title, .body' ~/told)" "aibox: task $id has finished"$'\nTask: # Add? one\nWork: 1 commit, 1 file\n'"See: aibox tasks show $id"
	contains "$(<~/seen)" one

	aibox workspace create fix
	aibox shutdown -w fix --force
	ps_shows 'map([.kind, .name, .state, .branch])' "[[\"task\",\"$id\",\"finished\",\"aibox/task-$id\"],[\"workspace\",\"fix\",\"stopped\",\"aibox/fix\"]]"
	contains "$(aibox ps)" '# Add? one'
	equals "$(aibox ps -w fix --json | jq -c 'map(.name)')" '["fix"]'
	aibox tasks fetch "$id"
	ps_shows 'map(.name)' '["fix"]'
	run -1 aibox -b other ps
	contains "$output" "there is no box 'other'"
}

# bats test_tags=slow
@test "attempts are told of once, and a task that the user watches or cancels not at all" {
	local id
	given_notify_command
	run -1 aibox task 'exit 1'
	ps_shows 'map([.state, .outcome])' '[["stopped","failed"]]'
	id=$(aibox task --detach 'sleep 60')
	aibox tasks cancel "$id"

	aibox task --detach --attempts 3 "mkdir '$HOME/first'"
	eventually 90 told_of finished
	contains "$(jq -r .title ~/told)" 'the 3 attempts of task'
	contains "$(jq -r .body ~/told)" 'Succeeded: 1 of 3'
	aibox task --detach 'exit 1'
	eventually 60 told_of finished ended
	contains "$(tail -n 1 ~/told)" 'has ended (failed)'
}
