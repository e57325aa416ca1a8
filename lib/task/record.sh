# The tasks and their folders, which docs/tasks.md and lib/fork/record.sh describe.
# While a task is under way, the folder .work also holds:
#
#   starter.pid, runner.pid, worker.pid   who looks after it; with none alive it was interrupted
#   owner.pid                             the command that it ends with, unless it is detached
#   cancel, queued                        requests and marks
#   prompt                                the prompt for this round of the agent
#   transcript-start                      how much of the transcript is from earlier rounds
#   away                                  it is on another machine, and this holds its job's ID (lib/job/sent.sh)

use base/records settings/kinds fork/record

TASKS_DIR=$DATA_DIR/tasks
SENT_DIR=$DATA_DIR/sent

# task_paths ID: makes that task the current fork. It need not exist.
task_paths() {
	fork_paths "$1" "$TASKS_DIR/$1" "task-$1" "task-$1" "task $1" "aibox tasks clean $1"
}

# task_paths_in_job JOB_FOLDER ID: the same for a task that this machine runs for another. Its box has another name than
# at home, since the two may share a home folder.
task_paths_in_job() {
	fork_paths "$2" "$1/$2" "job-$2" "task-$2" "task $2" "aibox job remove $(quoted "$1") $2"
}

# Makes the task whose box is the current one the current fork.
task_paths_of_box() {
	local folder
	if kind_read_job _ folder; then task_paths_in_job "$folder" "${BOX#job-}"; else task_paths "${BOX#task-}"; fi
}

task_is_in_job() {
	[[ $FORK_BOX == job-* ]]
}

# task_find_sent VARIABLE [WORK_FOLDER]: the folder in SENT_DIR of the task's job. Fails unless the task is away.
task_find_sent() {
	local sent_job
	{ read -r sent_job <"${2-$FORK_WORK}/away"; } 2>/dev/null && [[ -d $SENT_DIR/$sent_job ]] && printf -v "$1" '%s' "$SENT_DIR/$sent_job"
}

# task_read_job_fault VARIABLE SENT_FOLDER: why the watcher's last try failed, or nothing.
task_read_job_fault() {
	local job_fault=''
	{ IFS= read -rd '' job_fault <"$2/fault"; } 2>/dev/null || true
	printf -v "$1" '%s' "${job_fault%$'\n'}"
}

# task_job_is_followed SENT_FOLDER: by a process here, or by one on another computer that has the same home, which only
# the lock shows.
task_job_is_followed() {
	process_alive "$1/watcher" || { [[ -e $1/lock ]] && ! flock -n "$1/lock" true; } 2>/dev/null
}

task_ids() {
	print_file_names "$FORK_ID_FORM" "$TASKS_DIR"/*
}

# task_name WORD: task_paths for an ID, or for the folder, box or branch that is named after it.
task_name() {
	local id=${1%/}
	id=${id##*/}
	id=${id#task-}
	[[ $id =~ $FORK_ID_FORM ]] || usage_error "'$1' is not a task's ID, which is 8 of 0-9 and a-f"
	task_paths "$id"
}

# The same, for a task that must exist.
task_select() {
	task_name "$1"
	task_was_made || die "there is no task $FORK_ID" 'see the tasks: aibox tasks list'
}

# Whether the task has ever had a record. The other two files are made after the record and removed before it, so they
# show that a record was lost.
task_was_made() {
	[[ -e $FORK_DIR/result.json || -e $FORK_DIR/progress.log || -e $FORK_DIR/result.bundle ]]
}

# task_query_all BOX FILTER [JQ ARGUMENT...]: on the readable records of that box's tasks, or with '' of all, newest first.
task_query_all() (
	local id live='' records=()
	for id in $(task_ids); do
		task_paths "$id"
		records+=("$FORK_DIR/result.json")
		if task_is_live; then live+=" $id"; fi
	done
	# shellcheck disable=SC2016 # For jq.
	records_jq fork_jq records "$FORK_IS_WHOLE" 'readable | map(select($box == "" or .box == $box) | .id as $id | as_of($live | contains($id)))
		| sort_by(-.host.created) | '"$2" -c --arg live "$live" --arg box "$1" "${@:3}"
)

# The tasks whose record is damaged or lost, one a line.
task_damaged_ids() (
	local id records=()
	for id in $(task_ids); do
		task_paths "$id"
		records+=("$FORK_DIR/result.json")
		if [[ ! -e $FORK_DIR/result.json ]] && task_was_made; then echo "$id"; fi
	done
	((${#records[@]} == 0)) || records_jq jq records "$FORK_IS_WHOLE" 'unreadable | (. / "/")[-2]'
)

# task_is_live [WORK_FOLDER]: whether a process or another machine still looks after the current task, or the one
# with that folder.
# shellcheck disable=SC2120 # The argument is optional.
task_is_live() {
	local work=${1-$FORK_WORK}
	task_find_sent _ "$work" || process_alive "$work/starter" || process_alive "$work/runner" || process_alive "$work/worker"
}

# The record, with the state "interrupted" if no process looks after the task any more, which the record cannot say
# itself.
task_json() {
	local live=false
	if task_is_live; then live=true; fi
	fork_query 'as_of($live) | '"${1:-.}" --argjson live "$live" "${@:2}"
}

# After fork_load. A follow-up clears the time of the start, until its own agent starts.
task_agent_has_run() {
	[[ -n ${FORK[started]} ]] || ((FORK['follow_ups'] > 0))
}

# After fork_load. Whether the task has work that the host has not taken, or has refused.
task_work_is_on_disk() {
	[[ ${FORK[work]} == @(disk|refused) ]]
}

# task_print_cause FILE: what a failed step said there, as the record's error.
task_print_cause() {
	sed '1s/^aibox: //' "$1" | tail -c 4000
}

# Takes the current task's lock and loads it, or dies if it has not ended.
task_lock_ended() {
	lock "task-$FORK_ID" "task $FORK_ID"
	if task_is_live; then
		die "task $FORK_ID has not ended" "wait for it: aibox tasks show $FORK_ID --follow" "or stop it: aibox tasks cancel $FORK_ID"
	fi
	fork_load
}

# task_query_attempts GROUP FILTER: on the records of those attempts, or of that batch, in their order.
task_query_attempts() {
	local result
	# shellcheck disable=SC2016 # For jq.
	result=$(task_query_all '' 'map(select($group == (.group // .id) or $group == .batch)) | select(. != []) | reverse | '"$2" --arg group "$1")
	[[ -n $result ]] || die "there is no task $1" 'see the tasks: aibox tasks list'
	printf '%s\n' "$result"
}

# task_print_attempts GROUP
task_print_attempts() {
	local rows
	rows=$(task_query_attempts "$1" '"ID\tAGENT\tSTATE\tCHECK\tDIFF\tRISKY\tTOKENS\tTIME\(if .[0].batch then "\tPROMPT" else "" end)", (.[] | attempt_row)')
	table <<<"$rows"
}
