#!/usr/bin/env bats
# Each command of a workspace is killed at each of its steps. Giving it again finishes it, and no work is lost.
# shellcheck disable=SC2016 # Scripts for the clone.

# bats file_tags=slow

load ../support/interrupt
load ../support/snapshot
load ../support/task

setup_file() {
	given_stand_in_install
	echo 'FORK_COPY_BYTES=0' >>"$BATS_FILE_TMPDIR/aibox/lib/fork/box.sh"
}

setup() { given_project; }
teardown() { remove_project; }

STEP_LIMIT=200

# at_each_step FUNCTION: calls it with 1, 2 and so on, until it sets KILLED to false.
at_each_step() {
	local step
	KILLED=true
	for ((step = 1; step < STEP_LIMIT; step++)); do
		"$1" "$step"
		$KILLED || break
	done
	((step > 5 && step < STEP_LIMIT))
}

# interrupt STEP ARGUMENT...
interrupt() {
	killed_at_step "$@" || KILLED=false
}

making() {
	for block in 0 1 2; do write_disk "$(($1 % 9 + 1))" "$block"; done
	interrupt "$1" workspace create fix --dirty
	[[ $(aibox workspace list --json | jq -r '.[].state') == @(running|starting|stopped) ]] || aibox workspace create fix --dirty
	equals "$(in_clone fix 'cat tracked')" edited
	aibox workspace remove fix --yes
	equals "$(find "$HOME"/.{config,local/share}/aibox/boxes -name 'ws-*')" ''
	disk_holds "$(($1 % 9 + 1))"
}

@test "making one, also while the project's disk gets a new layer" {
	export BOX_DATA=$HOME/.local/share/aibox/boxes/default
	in_library 'settings/read vm/disk' 'config_load; disk_create'
	echo edited >tracked
	local before
	before=$(repository_state)
	at_each_step making
	equals "$(repository_state)" "$before"
}

fetching() {
	in_clone fix "echo $1 >>list; git add list; git commit -q --amend -m $1; echo $1 >last"
	interrupt "$1" workspace fetch fix
	aibox workspace fetch fix
	equals "$(git show aibox/fix:list | xargs) $(git show aibox/fix:last)" "$(seq "$1" | xargs) $1"
}

@test "fetching commits that were rewritten" {
	aibox workspace create fix
	in_clone fix 'git commit -q --allow-empty -m own'
	at_each_step fetching
	git fsck --strict
}

syncing() {
	commit_file tracked "$1"
	in_clone fix "echo $1 >>list"
	interrupt "$1" workspace sync fix
	aibox workspace sync fix
	equals "$(in_clone fix 'cat tracked list | xargs')" "$1 $(seq "$1" | xargs)"
}

@test "syncing one that has uncommitted work" {
	aibox workspace create fix
	at_each_step syncing
}

removing() {
	aibox workspace create fix
	interrupt "$1" workspace remove fix --yes
	[[ $(aibox workspace list --json) == '[]' ]] || aibox workspace remove fix --yes
	equals "$(find "$HOME"/.{config,local/share}/aibox/boxes -name 'ws-*')" ''
}

@test "removing one" {
	at_each_step removing
}

taking_over() {
	local folder
	folder=$(aibox task "echo $1 >made")
	interrupt "$1" workspace create "${folder##*/}"
	aibox workspace create "${folder##*/}"
	equals "$(in_clone "task-${folder##*/}" 'cat made')" "$1"
	equals "$(git show "$(aibox tasks fetch "$folder"):made")" "$1"
	aibox workspace remove "${folder##*/}" --yes
	aibox tasks clean
}

@test "taking a task over" {
	at_each_step taking_over
}
