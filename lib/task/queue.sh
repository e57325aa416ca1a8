# The queue of tasks, for memory to run their boxes in. They go in the order of their asking.

use vm/room task/record

TASK_AHEAD=

# Whether a task that asked earlier still waits. Each watches only the one just ahead of it, and starts no process for
# that, so a long queue costs next to nothing.
task_is_behind_another() {
	local own=$FORK_WORK/queued other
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
	[[ -e $FORK_WORK/queued ]] || : >"$FORK_WORK/queued"
	if task_is_behind_another || ! room_book; then return 1; fi
	rm -- "$FORK_WORK/queued"
}
