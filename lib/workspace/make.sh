# Making a workspace, from a commit of the user's repository or from a task that the user takes over, and removing one.

use settings/kinds settings/workspaces vm/room vm/state keys/token-usage box/lifecycle fork/ask-guest fork/box
use fork/give fork/record fork/repository task/record task/spawn workspace/record

# A box's folder is a workspace's only with its name in it, so it comes and goes by one rename, from and to here. Needs the
# lock "workspaces".
WORKSPACE_IN_TRANSIT=$DATA_DIR/boxes/.in-transit

# workspace_open VARIABLE WORD: selects the workspace, or takes over the task, that WORD names, and tells in the variable
# whether there was either. What an interrupted making left is removed, since no work can be in it.
workspace_open() {
	local found
	printf -v "$1" false
	if ! workspace_find_box found "$2"; then
		[[ ${2#task-} =~ $FORK_ID_FORM ]] || return 0
		found=ws-${2#task-}
		(workspace_take_over "${2#task-}")
	fi
	workspace_enter "$found"
	workspace_lock
	if [[ ! -d $FORK_DIR ]] || workspace_is_unfinished; then
		workspace_remove
	else
		workspace_select "$found"
		printf -v "$1" true
	fi
	unlock "workspace-$FORK_BOX"
}

workspace_is_unfinished() {
	if [[ -e $FORK_DIR/result.json ]]; then [[ $(fork_query .state -r) == making ]]; else ! fork_has_disk; fi
}

# workspace_make NAME REPOSITORY REF DIRTY LOCKED: called in the project's box, after config_load. Ends in the workspace's,
# which is running.
workspace_make() {
	local project=$BOX box base follows
	lock workspaces 'the workspaces'
	if workspace_find_box _ "$1"; then die "another command has just made workspace '$1'" 'run this one again'; fi
	printf -v box 'ws-%08x' "$SRANDOM"
	workspace_paths "$box" "$1"
	box_paths "$project"
	workspace_lock
	fork_open_repository "$2"
	fork_resolve base follows "$3"
	# Found out now, and not at the first fetch, when the agent's work would be waiting.
	fork_in_repository --read -- require_free_name "$FORK_BRANCH" || fork_repository_fail
	# The trap runs a new process, since inside a trap, a bare "return" gives the status from before the trap.
	trap 'unlock_all; "$AIBOX_ROOT/aibox" workspace remove "$FORK_ID" --yes 2>/dev/null || true' EXIT
	rm -rf -- "$WORKSPACE_IN_TRANSIT"
	kind_make_workspace "$WORKSPACE_IN_TRANSIT" "$1" "$project"
	write_file "$WORKSPACE_IN_TRANSIT/clone" fork_describe_clone
	mv -T -- "$WORKSPACE_IN_TRANSIT" "$DATA_DIR/boxes/$box"
	unlock workspaces
	write_file "$FORK_DIR/result.json" fork_jq '{state: "making", title: $name, $follows, history: true, $dirty, $locked, harness: null, limits: {}}
		| new_record($id; $box; $repository; $from; $base; $branch)' -n --arg name "$1" --arg follows "$follows" --argjson dirty "$4" --argjson locked "$5" \
		--arg id "$FORK_ID" --arg box "$project" --arg repository "$2" --arg from "$3" --arg base "$base" --arg branch "$FORK_BRANCH"
	fork_load
	note "Making $FORK_WORDS from $3 (${base:0:12})."
	(box_paths "$box" && workspace_require_room)
	fork_prepare workspace "$base" true "$4" fork_make_box false
	box_paths "$box"
	workspace_set_up
	# From here on a failure leaves the box, for its logs. The next making removes it.
	trap 'unlock_all; "$AIBOX_ROOT/aibox" shutdown "$FORK_BOX" --force 2>/dev/null || true' EXIT
	box_start
	fork_give make_lasting || fork_fail_with_complaint "$FORK_WORDS could not make its clone"
	fork_update '.state = "ready"'
	trap - EXIT
	rm -rf -- "$FORK_WORK/given"
	unlock "workspace-$FORK_BOX"
}

# Refused before the repository is packed, which may take long. The booking ends with the subshell, and the start makes another.
workspace_require_room() {
	room_book || die "$FORK_WORDS does not fit: $ROOM_FIGURES" 'stop one of them: aibox -b NAME shutdown' \
		"or give the project's box less: aibox -b ${FORK[box]} config set memory SIZE"
	room_release
}

# In the workspace's box.
workspace_set_up() {
	usage_charge_to "${FORK[box]}" "$FORK_BOX"
	write_file "$BOX_CONFIG" workspace_print_config
}

# workspace_take_over ID: the task's box becomes the workspace task-ID, by one rename. The task keeps its result.
workspace_take_over() {
	local data=$DATA_DIR/boxes/task-$1 record
	task_select "$1"
	fork_load
	[[ -z ${FORK[on]} ]] || die "the box of task $1 is on ${FORK[on]}, so it cannot be taken over" \
		"fetch it once it has ended, then start from there: aibox run -w NAME --from $FORK_BRANCH"
	if task_is_live; then
		confirm "Task $1 has not ended. Stop its agent, and take over?" yes || die 'nothing was changed'
		task_ask_to_stop
		task_follow "$(task_progress_size)"
	fi
	task_lock_ended
	if ! fork_has_disk || [[ ! -f $data/clone ]] || ! task_agent_has_run; then
		die "task $1 has no disk to take over" "fetch it, then start from there: aibox run -w NAME --from $FORK_BRANCH"
	fi
	box_paths "$FORK_BOX"
	lock_box
	vm_stop
	record=$(fork_query '. + {state: "ready", title: "task-\(.id)", limits: {}}
		| .host |= . + {work: "none", head: null, tips: ([.head | values] + (.tips // []))}')
	write_file "$data/workspace/result.json" printf '%s\n' "$record"
	kind_make_workspace "$data" "task-$1" "${FORK[box]}"
	rm -f -- "$BOX_CONFIG" "$data"/{runtime,timed-rules}
	usage_charge_to "${FORK[box]}" "ws-$1"
	mv -T -- "$data" "$DATA_DIR/boxes/ws-$1"
	rm -rf -- "$BOX_LOGS"
	fork_update '.host += {taken_over: now} + if .host.work == "bundle" then {} else {work: "none"} end'
	note "Task $1 is now the workspace 'task-$1', with its files and its conversation."
}

# Removes the current workspace, whatever state it is in.
workspace_remove() {
	local project=''
	kind_read_workspace _ project || return 0
	[[ -f $CONFIG_DIR/boxes/$project.yaml ]] || project=
	lock_box
	vm_stop --force
	rm -rf -- "$BOX_CONFIG"{,.*.partial} "$BOX_LOGS"
	lock workspaces 'the workspaces'
	rm -rf -- "$WORKSPACE_IN_TRANSIT"
	mv -T -- "$BOX_DATA" "$WORKSPACE_IN_TRANSIT"
	rm -rf -- "$WORKSPACE_IN_TRANSIT"
	unlock workspaces
	box_delete
	fork_remove_box "$project"
}
