# shellcheck shell=bash
# A task's folder and its record, result.json. docs/tasks.md describes both. The host names and
# writes every file there. While a task is under way, the folder .work also holds:
#
#   starter.pid, runner.pid, worker.pid   who looks after it; with none alive it was interrupted
#   owner.pid                             the command that it ends with, unless it is detached
#   cancel, queued, admitted              requests and marks
#   base/                                 the objects of the commit that it started from

use box process

TASKS_DIR=$DATA_DIR/tasks
TASK_ID_FORM='^[0-9a-f]{8}$'

declare -gA TASK=()

# task_paths ID: points the TASK variables at that task, which need not exist.
# shellcheck disable=SC2034 # Read by the other task libraries.
task_paths() {
	TASK_ID=$1 TASK_DIR=$TASKS_DIR/$1 TASK_WORK=$TASKS_DIR/$1/.work TASK_BOX=task-$1 TASK_BRANCH=aibox/task-$1
}

task_ids() {
	local folder
	for folder in "$TASKS_DIR"/*; do
		[[ ! ${folder##*/} =~ $TASK_ID_FORM ]] || printf '%s\n' "${folder##*/}"
	done
}

# task_name WORD: task_paths for an ID, or for the folder, box or branch that is named after it.
task_name() {
	local id=${1%/}
	id=${id##*/}
	id=${id#task-}
	[[ $id =~ $TASK_ID_FORM ]] || usage_error "'$1' is not a task's ID, which is 8 of 0-9 and a-f"
	task_paths "$id"
}

# The same, for a task that must exist.
task_select() {
	task_name "$1"
	[[ -f $TASK_DIR/result.json ]] || die "there is no task $TASK_ID" 'see the tasks: aibox tasks list'
}

# task_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/task.jq.
task_jq() {
	jq -L "$AIBOX_ROOT/lib" "include \"task\"; $1" "${@:2}"
}

# task_query FILTER [JQ ARGUMENT...]: on the record.
task_query() {
	task_jq "checked | $1" "${@:2}" "$TASK_DIR/result.json" ||
		die "cannot read $TASK_DIR/result.json" "if a newer aibox wrote it, update this one; else: aibox tasks clean $TASK_ID"
}

task_update() {
	write_file "$TASK_DIR/result.json" task_query "$@" || die "cannot write $TASK_DIR/result.json" 'if the disk is full, free some space'
}

# Fills TASK from the record.
task_load() {
	local key value
	TASK=()
	while IFS= read -rd '' key && IFS= read -rd '' value; do TASK[$key]=$value; done < <(task_query fields -j)
	[[ -n ${TASK[state]-} ]] || exit 1
}

# task_process process_FUNCTION ARGUMENT...: for the processes that the task's own folder records.
task_process() {
	BOX_RUN=$TASK_WORK "$@"
}

task_is_live() {
	local role
	for role in starter runner worker; do
		! task_process process_alive "$role" || return 0
	done
	return 1
}

task_has_disk() {
	[[ -f $DATA_DIR/boxes/$TASK_BOX/disk.json ]]
}

# The record as it stands now. One that nobody looks after any more cannot say so itself.
task_json() {
	local live=false
	! task_is_live || live=true
	task_query 'as_of($live) | '"${1:-.}" --argjson live "$live" "${@:2}"
}
