# shellcheck shell=bash
#: aibox tasks list [--json]
#: aibox tasks show ID [--json | --follow]
#: aibox tasks fetch ID
#: aibox tasks cancel ID
#: aibox tasks clean [ID...] [--yes]
#:
#: List tasks, take in their commits, stop them and remove them.
#:
#: 'fetch' checks a result's objects, makes the one branch aibox/task-ID in the
#: task's repository, and names the risky files that it touches. For an interrupted
#: task it first salvages the commits from the task's disk. 'cancel' keeps the work
#: so far. 'clean' removes the tasks that have ended, but spares work that was not
#: fetched, unless you name that task and agree. With -b, 'list' and 'clean' keep
#: to the tasks of that box.

use options task task-runner

TASK_PROGRESS_LINES=200

# shellcheck disable=SC2034 # Read by action_check_usage.
declare -gA TASKS_ACTIONS=(
	[list]='--json,--yes 0 0'
	[show]="--json,--follow,--yes 1 1 the task's ID"
	[fetch]="--yes 1 1 the task's ID"
	[cancel]="--yes 1 1 the task's ID"
	[clean]="--yes 0 any the task's ID"
)

cmd_tasks() {
	options_read '--json --follow --yes' "$@"
	action_check_usage TASKS_ACTIONS
	[[ $ACTION == @(list|clean) ]] || task_select "${OPERANDS[0]}"
	case $ACTION in
	list) tasks_list "${OPTIONS['--json']-false}" ;;
	show) tasks_show "${OPTIONS['--json']-false}" "${OPTIONS['--follow']-false}" ;;
	fetch) tasks_fetch ;;
	cancel) tasks_cancel ;;
	clean) tasks_clean "${OPERANDS[@]}" ;;
	esac
}

# tasks_query FILTER: on all the records, newest first. One that cannot be read hides no other.
tasks_query() {
	local id live='' records=()
	for id in $(task_ids); do
		task_paths "$id"
		[[ ! -f $TASK_DIR/result.json ]] || records+=("$TASK_DIR/result.json")
		! task_is_live || live+=" $id"
	done
	local filter='[inputs | checked | select($box == "" or .box == $box) | .id as $id | as_of($live | contains($id))]
		| sort_by(-.host.created) | '$1 arguments=(-rcn --arg live "$live" --arg box "$NAMED_BOX")
	task_jq "$filter" "${arguments[@]}" /dev/null "${records[@]}" 2>/dev/null && return 0
	for id in "${records[@]}"; do
		task_jq checked "$id" 2>/dev/null || warn "cannot read $id" "remove that task: aibox tasks clean $(quoted "${id%/*}")"
	done | task_jq "$filter" "${arguments[@]}"
}

tasks_list() {
	local rows
	if $1; then tasks_query . && return; fi
	rows=$(tasks_query '.[] | row')
	[[ -n $rows ]] || { note "There is no task. Start one: aibox task 'PROMPT'" && return; }
	printf '%s\n' $'ID\tSTATE\tCREATED\tBOX\tWORK\tPROMPT' "$rows" | table
}

# tasks_show JSON FOLLOW
tasks_show() {
	! $2 || task_follow
	if $1; then
		task_json '. + {folder: $folder, prompt: $prompt, progress: ($progress | rtrimstr("\n") / "\n")}' -c --arg folder "$TASK_DIR" \
			--rawfile prompt "$TASK_DIR/prompt.txt" --rawfile progress <(tail -n "$TASK_PROGRESS_LINES" -- "$TASK_DIR/progress.log")
	else
		task_json 'details, "Folder\t\($folder)"' -r --arg folder "$TASK_DIR" | table
	fi
}

tasks_salvage() {
	local shown
	task_has_disk || die "the disk of task $TASK_ID is gone, and its work with it" "remove the task: aibox tasks clean $TASK_ID"
	shown=$(stat -c %s -- "$TASK_DIR/progress.log")
	task_spawn salvage
	task_follow "$shown"
	task_load
	[[ ${TASK[work]} == bundle || ${TASK[work]} == none ]] ||
		die "the commits of task $TASK_ID could not be salvaged" "its disk is kept; look at ~/$TASK_BOX in it: aibox -b $TASK_BOX" \
			"then try again, or give it up: aibox tasks clean $TASK_ID"
}

tasks_fetch() {
	local risky
	use task-git
	lock "task-$TASK_ID" "task $TASK_ID"
	! task_is_live || die "task $TASK_ID has not ended" "wait for it: aibox tasks show $TASK_ID --follow" "or stop it: aibox tasks cancel $TASK_ID"
	task_load
	[[ ${TASK[work]} == bundle || ${TASK[work]} == none ]] || tasks_salvage
	[[ ${TASK[work]} == bundle ]] || die "task $TASK_ID changed nothing, so there is nothing to fetch" "see why: aibox tasks show $TASK_ID"
	box_paths "${TASK[box]}"
	config_load
	trap 'rm -rf -- "$TASK_WORK"/{base,out}' EXIT
	task_open_repository "${TASK[repository]}"
	task_export "${TASK[base]}"
	task_check "$TASK_DIR/result.bundle" || die "$(task_refusal)" 'your repository is unchanged'
	task_import
	task_update '.host.fetched = now'
	printf '%s\n' "$TASK_BRANCH"
	risky=$(task_query risky_lines -r)
	[[ -z $risky ]] || warn 'it touches files that this computer or your CI may run without asking:' "$risky"
	note "Read it before you check it out: git log -p ${TASK[base]:0:12}..$TASK_BRANCH"
}

tasks_cancel() {
	use vm
	box_paths "$TASK_BOX"
	if task_is_live; then
		task_ask_to_stop
		task_follow "$(stat -c %s -- "$TASK_DIR/progress.log")"
	elif vm_running; then
		lock_box
		vm_stop
	else
		note "Task $TASK_ID had ended already."
	fi
	task_json details -r | table >&2
}

# Whether removing the current task would lose the only copy of some work. Of a damaged record, nobody can say.
tasks_holds_work() {
	[[ -e $TASK_DIR/result.json ]] || return 1
	(task_load) 2>/dev/null || return 0
	task_load
	case ${TASK[work]} in
	none) return 1 ;;
	bundle) [[ -z ${TASK[fetched]} ]] ;;
	*) task_has_disk ;;
	esac
}

tasks_remove() {
	task_box_remove "${TASK[box]-}"
	# The record goes first, so that what an interruption leaves is rubbish for the next clean.
	rm -f -- "$TASK_DIR/result.json"
	rm -rf -- "$TASK_DIR" "$STATE_DIR/locks/$TASK_BOX"
	note "Task $TASK_ID is removed."
}

# tasks_clean_one ID NAMED
tasks_clean_one() (
	task_paths "$1"
	lock "task-$1" "task $1"
	if task_is_live; then
		! $2 || die "task $1 has not ended" "stop it first: aibox tasks cancel $1"
	elif ! tasks_holds_work; then
		tasks_remove
	elif $2; then
		confirm "The work of task $1 was not fetched. Throw it away?" || die 'nothing was changed' "to keep it: aibox tasks fetch $1"
		tasks_remove
	else
		note "Task $1 is kept, since its work was not fetched. Fetch it, or: aibox tasks clean $1"
	fi
)

# tasks_clean [ID...]
tasks_clean() {
	local word ids=() named=true
	use task-box
	for word; do
		task_name "$word"
		[[ -d $TASK_DIR ]] || task_select "$word"
		ids+=("$TASK_ID")
	done
	if (($# == 0)); then
		named=false
		# A task that is being made has its starter on record before it lets go of this.
		lock tasks 'the tasks'
		mapfile -t ids < <(if [[ -n $NAMED_BOX ]]; then tasks_query '.[].id'; else task_ids; fi)
		unlock tasks
	fi
	for word in "${ids[@]}"; do tasks_clean_one "$word" "$named"; done
}
