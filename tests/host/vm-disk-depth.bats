#!/usr/bin/env bats
# No path takes a disk past its limit of layers, and a long queue of tasks still works. The limit is lowered to 4.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/snapshot
load ../support/task

setup_file() {
	given_stand_in_install
	echo 'DISK_DEPTH_LIMIT=4' >>"$BATS_FILE_TMPDIR/aibox/lib/vm/disk-layers.sh"
	echo 'FORK_SPARED_LAYERS=1 FORK_COPY_BYTES=$((2 << 20))' >>"$BATS_FILE_TMPDIR/aibox/lib/fork/box.sh"
}

setup() {
	given_project
	BOX_DATA=$HOME/.local/share/aibox/boxes/default
	in_library 'settings/read vm/disk' 'config_load; disk_create'
}

teardown() { remove_project; }

depth() {
	AIBOX_BOX=${1:-default} in_library vm/disk-layers disk_depth
}

# With more memory than the host has, one task runs and the others wait.
queue_task() {
	local folder
	folder=$(aibox task --detach "until [ -e $(printf %q "$HOME/go") ]; do sleep 0.2; done; echo $1 >>$(printf %q "$HOME/order")")
	QUEUED+=("${folder##*/}")
}

@test "queued tasks add no layer to a disk that has barely changed, and stop short of the limit on one that has" {
	aibox config set memory 1000G
	QUEUED=()
	for number in 1 2 3; do queue_task "$number"; done
	equals "$(depth)" 1
	for number in 4 5 6; do
		for block in 0 1 2; do write_disk "$number" "$block"; done
		queue_task "$number"
	done

	equals "$(depth)" 3
	for number in 4 5 6; do
		equals "$(depth "task-${QUEUED[number - 1]}")" "$((number == 4 ? 2 : 3))"
		BOX_DATA=${BOX_DATA%/*}/task-${QUEUED[number - 1]} disk_holds "$number"
	done
	equals "$(aibox disk --json | jq '.tasks | length')" 6

	touch "$HOME/go"
	for id in "${QUEUED[@]}"; do eventually 120 task_is "$id" finished; done
	equals "$(xargs <"$HOME/order")" '1 2 3 4 5 6'
	aibox disk prune --yes
	equals "$(ls -A "$TASKS")" ''
	equals "$(depth) $(snapshot_names)$(disks_left)" '1 '
	disk_holds 6
}

@test "a snapshot below a workspace can be deleted, and the workspace keeps its disk" {
	for block in 0 1 2; do write_disk 5 "$block"; done
	aibox snapshot create below --disk-only
	aibox workspace create one
	aibox snapshot delete below --yes
	write_disk 6

	BOX_DATA=$(echo "${BOX_DATA%/*}"/ws-*) disk_holds 5
	aibox workspace remove one
	equals "$(depth)" 1
	disk_holds 6
}

@test "at the limit, a snapshot, an update's and a revert are refused, while a task and a reset work" {
	for name in one two three; do aibox snapshot create "$name" --disk-only; done
	write_disk 7

	for command in 'aibox snapshot create four' 'aibox snapshot revert one --yes' \
		"in_library history/snapshot 'config_load; snapshot_automatic update'"; do
		run -1 eval "$command"
		contains "$output" 'which is the limit'
	done
	aibox task 'true'
	equals "$(depth)" 4
	aibox box reset --yes
	equals "$(depth)" 1

	local saved
	saved=$(snapshot_names | cut -d ' ' -f 4)
	for command in "aibox snapshot revert $saved --disk-only --yes" "in_library vm/disk-lend 'disk_lend $saved study'"; do
		run -1 eval "$command"
		contains "$output" 'which is the limit'
	done
	run -0 aibox snapshot delete two --yes
	contains "$output" 'keeps its space while these rest on it: task-'
	aibox tasks clean
	aibox snapshot revert "$saved" --disk-only --yes
	disk_holds 7
}

@test "a task is fetched into its repository after the share was renamed" {
	folder=$(aibox task 'echo done >by-task')
	cd "$HOME"
	mv share renamed
	aibox config set share renamed

	branch=$(aibox tasks fetch "$folder")

	equals "$(git -C "renamed/${PROJECT##*/}" show "$branch:by-task")" 'done'
}
