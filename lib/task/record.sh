# A task's folder and its record, result.json. docs/tasks.md describes both. The host names and
# writes every file there. While a task is under way, the folder .work also holds:
#
#   starter.pid, runner.pid, worker.pid   who looks after it; with none alive it was interrupted
#   owner.pid                             the command that it ends with, unless it is detached
#   cancel, queued, admitted              requests and marks
#   base/                                 the objects of the commit that it started from

use base/records

TASKS_DIR=$DATA_DIR/tasks
TASK_ID_FORM='^[0-9a-f]{8}$'
TASK_IS_WHOLE='[.id, .state, .box, .title, .limits, .host.created | type] == ["string", "string", "string", "string", "object", "number"]'

declare -gA TASK=()

# task_paths ID: points the TASK variables at that task, which need not exist.
# shellcheck disable=SC2034 # Read by the other task libraries.
task_paths() {
	TASK_ID=$1 TASK_DIR=$TASKS_DIR/$1 TASK_WORK=$TASKS_DIR/$1/.work TASK_BOX=task-$1 TASK_BRANCH=aibox/task-$1
	TASK=()
}

task_ids() {
	print_file_names "$TASK_ID_FORM" "$TASKS_DIR"/*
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
	task_was_made || die "there is no task $TASK_ID" 'see the tasks: aibox tasks list'
}

# Whether the task has ever had a record. The other two files are made after the record and removed before it, so they
# show that a record was lost.
task_was_made() {
	[[ -e $TASK_DIR/result.json || -e $TASK_DIR/progress.log || -e $TASK_DIR/result.bundle ]]
}

# task_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/task/task.jq.
task_jq() {
	jq -L "$AIBOX_ROOT/lib/task" "include \"task\"; $1" "${@:2}"
}

task_is_readable() {
	# shellcheck disable=SC2034 # Read by records_jq.
	local records=("$TASK_DIR/result.json")
	[[ $(records_jq jq records "$TASK_IS_WHOLE" 'readable | length') == 1 ]]
}

# task_advice ID: what the user can do about a record that cannot be read.
task_advice() {
	if record_is_newer "$TASKS_DIR/$1/result.json"; then
		echo 'update this one: aibox update scripts'
	else
		echo "the task's files are kept beside it; to remove them: aibox tasks clean $1"
	fi
}

# task_query FILTER [JQ ARGUMENT...]: on the record.
task_query() {
	task_jq "input | if .version == 1 and $TASK_IS_WHOLE then . else error(\"damaged\") end | $1" -n "${@:2}" "$TASK_DIR/result.json" 2>/dev/null ||
		die "$(record_fault "$TASK_DIR/result.json")" "$(task_advice "$TASK_ID")"
}

# The task's folder is the lock, since the user's commands also write the record of a task that is under way.
task_update() (
	local folder text
	exec {folder}<"$TASK_DIR"
	flock "$folder"
	text=$(task_query "$@") || exit
	write_file "$TASK_DIR/result.json" printf '%s\n' "$text"
)

# task_query_all BOX FILTER [JQ ARGUMENT...]: on the readable records of that box's tasks, or with '' of all, newest first.
task_query_all() (
	local id live='' records=()
	for id in $(task_ids); do
		task_paths "$id"
		records+=("$TASK_DIR/result.json")
		if task_is_live; then live+=" $id"; fi
	done
	# shellcheck disable=SC2016 # For jq.
	records_jq task_jq records "$TASK_IS_WHOLE" 'readable | map(select($box == "" or .box == $box) | .id as $id | as_of($live | contains($id)))
		| sort_by(-.host.created) | '"$2" -c --arg live "$live" --arg box "$1" "${@:3}"
)

# The tasks whose record is damaged or lost, one a line.
task_damaged_ids() (
	local id records=()
	for id in $(task_ids); do
		task_paths "$id"
		records+=("$TASK_DIR/result.json")
		if [[ ! -e $TASK_DIR/result.json ]] && task_was_made; then echo "$id"; fi
	done
	((${#records[@]} == 0)) || records_jq jq records "$TASK_IS_WHOLE" 'unreadable | (. / "/")[-2]'
)

# Fills TASK from the record.
task_load() {
	local key value
	TASK=()
	while IFS= read -rd '' key && IFS= read -rd '' value; do TASK[$key]=$value; done < <(task_query fields -j)
	[[ -n ${TASK[state]-} ]] || exit 1
}

# task_is_live [WORK_FOLDER]: whether a process still looks after the current task, or the one with that folder.
# shellcheck disable=SC2120 # The argument is optional.
task_is_live() {
	local work=${1-$TASK_WORK}
	process_alive "$work/starter" || process_alive "$work/runner" || process_alive "$work/worker"
}

task_has_disk() {
	local layers=("$DATA_DIR/boxes/$TASK_BOX"/layers/*.qcow2)
	((${#layers[@]} > 0))
}

# The record, with the state "interrupted" if no process looks after the task any more, which the record cannot say
# itself.
task_json() {
	local live=false
	if task_is_live; then live=true; fi
	task_query 'as_of($live) | '"${1:-.}" --argjson live "$live" "${@:2}"
}
