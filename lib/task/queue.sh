# The queue of tasks, for memory to run their boxes in.

use base/free-space settings/read task/record

TASK_AHEAD=

# A guest takes memory only as it uses it, so what each running task has yet to take counts as gone.
# Tasks go in the order of their asking, and one that is alone never waits.
task_has_room() (
	local id pid own=$TASK_WORK/queued free granted taken alone=true
	proc_bytes free /proc/meminfo MemAvailable
	for id in $(task_ids); do
		task_paths "$id"
		if [[ $TASK_WORK/queued == "$own" ]] || ! task_is_live; then continue; fi
		if [[ -e $TASK_WORK/queued && $TASK_WORK/queued -ot $own ]]; then return 1; fi
		{ read -r granted <"$TASK_WORK/admitted"; } 2>/dev/null || continue
		alone=false taken=0
		box_paths "$TASK_BOX"
		if process_id pid qemu; then proc_bytes taken "/proc/$pid/status" VmRSS; fi
		((taken >= granted)) || free=$((free - granted + taken))
	done
	$alone || ((free >= CONFIG['memory']))
)

# Whether a task that asked earlier still waits. Each watches only the one just ahead of it, and starts no process for
# that, so a long queue costs next to nothing.
task_is_behind_another() {
	local own=$TASK_WORK/queued other
	if [[ -e $TASK_AHEAD ]] && task_is_live "${TASK_AHEAD%/*}"; then return 0; fi
	TASK_AHEAD=
	for other in "$TASKS_DIR"/*/.work/queued; do
		[[ $other -ot $own && (-z $TASK_AHEAD || $other -nt $TASK_AHEAD) ]] || continue
		if task_is_live "${other%/*}"; then TASK_AHEAD=$other; fi
	done
	[[ -n $TASK_AHEAD ]]
}

# One try to leave the queue. Needs config_load.
task_admit() {
	local status=1
	[[ -e $TASK_WORK/queued ]] || : >"$TASK_WORK/queued"
	if task_is_behind_another; then return 1; fi
	lock tasks-queue 'the queue of tasks'
	if task_has_room; then
		echo "${CONFIG[memory]}" >"$TASK_WORK/admitted"
		rm -- "$TASK_WORK/queued"
		status=0
	fi
	unlock tasks-queue
	return "$status"
}
