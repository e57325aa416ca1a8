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

# What a box needs of the user's shell, and where our files are, in the form of systemd's EnvironmentFile.
task_print_environment() {
	{
		host_env_print
		printf '%s\0' "AIBOX_ROOT=$AIBOX_ROOT" "HOME=$HOME" "XDG_CONFIG_HOME=$USER_CONFIG_DIR" "XDG_DATA_HOME=$USER_DATA_DIR" \
			"XDG_STATE_HOME=$USER_STATE_DIR"
	} | sed -z 's/[\\"$`]/\\&/g; s/=/="/; s/$/"\n/' | tr -d '\0'
}

# Stopping the unit cancels the task. Needs config_load.
task_start_unit() {
	local file=$RUN_DIR/$TASK_BOX.environment status=0
	use hostenv
	write_file "$file" task_print_environment || return
	# shellcheck disable=SC2016 # For systemd to expand, since the path may hold anything.
	systemd-run --user --quiet --collect "--unit=aibox-$TASK_BOX" "--description=aibox: task $TASK_ID" --service-type=exec \
		--property={"EnvironmentFile=$file",KillMode=mixed,TimeoutStopSec=300,TasksMax=infinity} \
		/usr/bin/env bash '${AIBOX_ROOT}/services/host/task' "$TASK_BOX" run || status=$?
	rm -f -- "$file"
	return "$status"
}

# task_spawn run|salvage [--detach]: hands the task to services/host/task, out of reach of our terminal's signals.
task_spawn() {
	use units
	mkdir -p -- "$TASK_WORK"
	task_process process_record starter $$
	rm -f -- "$TASK_WORK"/{cancel,owner.pid,runner.pid}
	[[ ${2-} == --detach ]] || task_process process_record owner $$
	if [[ ${2-} == --detach ]] && have_user_systemd; then
		task_start_unit || die "systemd could not start aibox-$TASK_BOX" 'leave out --detach'
	else
		(
			close_inherited_descriptors
			cd /
			as_caller env --default-signal setsid --fork "$AIBOX_ROOT/services/host/task" "$TASK_BOX" "$1"
		) </dev/null >>"$TASK_DIR/progress.log" 2>&1
	fi
	wait_until 30 test -s "$TASK_WORK/runner.pid" || die "task $TASK_ID did not start" "$(tail -n 5 -- "$TASK_DIR/progress.log")"
	rm -f -- "$TASK_WORK/starter.pid"
}

task_ask_to_stop() {
	{ : >"$TASK_WORK/cancel"; } 2>/dev/null || true
}

# task_follow [SKIPPED_BYTES]: shows the progress until the task has ended.
task_follow() {
	local log line live=true
	exec {log}<"$TASK_DIR/progress.log"
	head -c "${1:-0}" <&"$log" >/dev/null
	while $live; do
		task_is_live || live=false
		while IFS= read -r -u "$log" line; do printf '%s\n' "$line"; done
		printf '%s' "$line"
		! $live || pause 0.1
	done >&2
	exec {log}<&-
}
