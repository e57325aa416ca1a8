# shellcheck shell=bash
# A task's throw-away box, and the queue for memory to run it in.

use harness kernel lifecycle snapshot snapshot-open task usage

# task_box_edit FILE ACTION KEY VALUE
task_box_edit() {
	config_helper edit "$GLOBAL_CONFIG" "$1" "${@:2}" >"$1.next" && mv -fT -- "$1.next" "$1"
}

# Copies the project's settings and timed rules to the current box, the task's. lib/paths.sh says
# which of them it does not get. A bare image is spared the install of agents that will not run.
task_box_copy_settings() {
	local draft=$BOX_DATA/settings.yaml rules=$DATA_DIR/boxes/${TASK[box]}/timed-rules name names harnesses=''
	local -A CONFIG=()
	: >"$BOX_DATA/settings.copied"
	cat -- "$CONFIG_DIR/boxes/${TASK[box]}.yaml" >"$draft" || return
	config_load "$GLOBAL_CONFIG" "$draft"
	config_list names harnesses
	for name in "${names[@]}"; do
		[[ -e $BOX_DATA/bare && $name != docker && $name != "${TASK[harness]}" ]] || harnesses+=${harnesses:+,}$name
	done
	harness_is_wanted "${TASK[harness]}" || harnesses+=${harnesses:+,}${TASK[harness]}
	task_box_edit "$draft" set share none && task_box_edit "$draft" set harnesses "[$harnesses]" || return
	[[ ! -f $rules ]] || write_file "$BOX_DATA/timed-rules" cat -- "$rules" || return
	write_file "$BOX_CONFIG" cat -- "$draft"
}

# Lets a running task follow a change to its project's allow list or cap. A faulty file changes nothing.
task_box_follow_settings() {
	local copied=$BOX_DATA/settings.copied
	[[ $CONFIG_DIR/boxes/${TASK[box]}.yaml -nt $copied || $DATA_DIR/boxes/${TASK[box]}/timed-rules -nt $copied ]] || return 0
	use live
	(task_box_copy_settings && live_apply) &
	wait "$!" || warn "the task keeps its earlier settings"
}

# task_box_make CLEAN: called in the project's box, after config_load and task_load.
task_box_make() {
	local data=$DATA_DIR/boxes/$TASK_BOX
	write_file "$data/task" echo 'aibox-task 1'
	if $1 || ! disk_exists; then
		image_newest "${CONFIG[distro]}" >/dev/null || die 'there is no base image yet' 'build it: aibox setup image'
		: >"$data/bare"
	else
		history_begin
		# shellcheck disable=SC2034 # Read by snapshot_take.
		SNAPSHOT_NAME=$TASK_BOX
		snapshot_take task --disk-only
		disk_lend "$TASK_BOX" "$TASK_BOX"
		[[ ! -d $BOX_DATA/kernel ]] || cp -RTl -- "$BOX_DATA/kernel" "$data/kernel"
		history_end
	fi
	(
		box_paths "$TASK_BOX"
		usage_charge_to "${TASK[box]}" "$TASK_ID" "${TASK[tokens]}"
		task_box_copy_settings || die "cannot copy the settings of box '${TASK[box]}'"
	)
}

# Takes the network and the model from the current box for good, also while it runs.
task_box_seal() {
	! box_is_sealed || return 0
	use forwards
	# It keeps the settings that it has: the user's files may be in the middle of an edit.
	[[ -v 'CONFIG[memory]' ]] || config_load
	write_file "$BOX_CONFIG" open_print_config "$TASK_BOX"
	: >"$BOX_DATA/sealed"
	! link_is_up || forwards_sync
	# This ends the connections that are open. The tunnel starts both again, out of the guest's reach.
	process_stop tunnel/proxy
	process_stop tunnel/broker
}

# Deletes the current box's snapshots that were taken for tasks and that no task stands on any more.
task_release_snapshots() {
	local name names taken=("$BOX_DATA"/history/snapshots/task-*.json)
	((${#taken[@]})) || return 0
	config_load
	history_begin
	names=$(history_query snapshots '.[] | select(.origin == "task").name')
	for name in $names; do
		[[ -n $(snapshot_borrowers "$name") ]] || rm -- "$HISTORY/snapshots/$name.json"
	done
	history_collect
	history_end
}

# task_box_remove [PROJECT_BOX]
task_box_remove() {
	(
		box_paths "$TASK_BOX"
		! box_is_task || box_delete
		rm -f -- "$STATE_DIR"/locks/*-"$TASK_BOX"
	)
	[[ -n ${1-} ]] || return 0
	(box_paths "$1" && task_release_snapshots) &
	wait "$!" || warn "the snapshot '$TASK_BOX' of box '$1' is left; a later task removes it"
}

# proc_bytes VARIABLE FILE LABEL: a figure that a file of /proc gives in kB, or 0.
proc_bytes() {
	local proc_text=''
	{ IFS= read -rd '' proc_text <"$2"; } 2>/dev/null || true
	[[ $proc_text =~ $3:[[:space:]]+([0-9]+) ]] || true
	printf -v "$1" '%d' "$((${BASH_REMATCH[1]:-0} << 10))"
}

# A guest takes memory only as it uses it, so what each running task has yet to take counts as gone.
# Tasks go in the order of their asking, and one that is alone never waits.
task_has_room() (
	local id own=$TASK_WORK/queued free granted taken alone=true
	proc_bytes free /proc/meminfo MemAvailable
	for id in $(task_ids); do
		task_paths "$id"
		if [[ $TASK_WORK/queued == "$own" ]] || ! task_is_live; then continue; fi
		[[ ! -e $TASK_WORK/queued || ! $TASK_WORK/queued -ot $own ]] || return 1
		{ read -r granted <"$TASK_WORK/admitted"; } 2>/dev/null || continue
		alone=false taken=0
		box_paths "$TASK_BOX"
		! vm_running || proc_bytes taken "/proc/$PROCESS_ID/status" VmRSS
		((taken >= granted)) || free=$((free - granted + taken))
	done
	$alone || ((free >= CONFIG[memory]))
)

# One try to leave the queue. Needs config_load.
task_admit() {
	local status=1
	[[ -e $TASK_WORK/queued ]] || : >"$TASK_WORK/queued"
	lock tasks-queue 'the queue of tasks'
	if task_has_room; then
		echo "${CONFIG[memory]}" >"$TASK_WORK/admitted"
		rm -- "$TASK_WORK/queued"
		status=0
	fi
	unlock tasks-queue
	return "$status"
}
