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

use base/options base/records settings/read runtime/running task/record task/spawn

TASK_PROGRESS_LINES=200

# shellcheck disable=SC2034 # Read by action_read.
declare -gA TASKS_ACTIONS=(
	[list]='--json,--yes 0 0'
	[show]="--json,--follow,--yes 1 1 the task's ID"
	[fetch]="--yes 1 1 the task's ID"
	[cancel]="--yes 1 1 the task's ID"
	[clean]="--yes 0 any the task's ID"
)

cmd_tasks() {
	options_read '--json --follow --yes' "$@"
	action_read TASKS_ACTIONS
	[[ $ACTION == @(list|clean) ]] || task_select "${OPERANDS[0]}"
	case $ACTION in
	list) tasks_list "${OPTIONS['--json']-false}" ;;
	show) tasks_show "${OPTIONS['--json']-false}" "${OPTIONS['--follow']-false}" ;;
	fetch) tasks_fetch ;;
	cancel) tasks_cancel ;;
	clean) tasks_clean "${OPERANDS[@]}" ;;
	esac
}

tasks_list() {
	local rows id damaged
	damaged=$(task_damaged_ids)
	for id in $damaged; do warn "$(record_fault "$TASKS_DIR/$id/result.json"), so task $id is left out" "$(task_advice "$id")"; done
	if $1; then task_query_all "$NAMED_BOX" . && return; fi
	rows=$(task_query_all "$NAMED_BOX" '.[] | row')
	if [[ -n $rows ]]; then
		printf '%s\n' $'ID\tSTATE\tCREATED\tBOX\tWORK\tPROMPT' "$rows" | table
	elif [[ -z $damaged ]]; then
		note "There is no task. Start one: aibox task 'PROMPT'"
	fi
}

# tasks_print_file NAME: one that the task can do without.
tasks_print_file() {
	if [[ -e $TASK_DIR/$1 ]]; then cat -- "$TASK_DIR/$1"; else warn "$TASK_DIR/$1 is missing"; fi
}

# tasks_show JSON FOLLOW
tasks_show() {
	if $2; then
		: >>"$TASK_DIR/progress.log"
		task_follow
	fi
	if $1; then
		task_json '. + {folder: $folder, prompt: $prompt, progress: ($progress | rtrimstr("\n") / "\n")}' -c --arg folder "$TASK_DIR" \
			--rawfile prompt <(tasks_print_file prompt.txt) --rawfile progress <(tasks_print_file progress.log | tail -n "$TASK_PROGRESS_LINES")
	else
		task_json 'details, "Folder\t\($folder)"' -r --arg folder "$TASK_DIR" | table
	fi
}

tasks_progress_size() {
	: >>"$TASK_DIR/progress.log"
	stat -c %s -- "$TASK_DIR/progress.log"
}

tasks_salvage() {
	local shown
	task_has_disk || die "the disk of task $TASK_ID is gone, and its work with it" "remove the task: aibox tasks clean $TASK_ID"
	shown=$(tasks_progress_size)
	task_spawn salvage
	task_follow "$shown"
	task_load
	[[ ${TASK[work]} == bundle || ${TASK[work]} == none ]] ||
		die "the commits of task $TASK_ID could not be salvaged" "its disk is kept; look at ~/$TASK_BOX in it: aibox -b $TASK_BOX" \
			"then try again, or give it up: aibox tasks clean $TASK_ID"
}

tasks_fetch() {
	local risky
	use task/git
	lock "task-$TASK_ID" "task $TASK_ID"
	if task_is_live; then
		die "task $TASK_ID has not ended" "wait for it: aibox tasks show $TASK_ID --follow" "or stop it: aibox tasks cancel $TASK_ID"
	fi
	task_load
	[[ ${TASK[work]} == bundle || ${TASK[work]} == none ]] || tasks_salvage
	[[ ${TASK[work]} == bundle ]] || die "task $TASK_ID changed nothing, so there is nothing to fetch" "see why: aibox tasks show $TASK_ID"
	box_paths "${TASK[box]}"
	config_load
	trap 'rm -rf -- "$TASK_WORK"/{base,out}' EXIT
	task_open_repository "${TASK[repository]}"
	task_export "${TASK[base]}"
	[[ -s $TASK_DIR/result.bundle ]] || die "$(record_fault "$TASK_DIR/result.bundle"), and with it the work of task $TASK_ID"
	task_check "$TASK_DIR/result.bundle" || die "$TASK_DIR/result.bundle: $(task_refusal)" 'your repository is unchanged'
	task_import
	task_update '.host.fetched = now'
	printf '%s\n' "$TASK_BRANCH"
	risky=$(task_query risky_lines -r)
	[[ -z $risky ]] || warn 'it touches files that this computer or your CI may run without asking:' "$risky"
	note "Read it before you check it out: git log -p ${TASK[base]:0:12}..$TASK_BRANCH"
}

tasks_cancel() {
	use vm/state
	box_paths "$TASK_BOX"
	if task_is_live; then
		task_ask_to_stop
		task_follow "$(tasks_progress_size)"
	elif vm_running; then
		lock_box
		vm_stop
	else
		note "Task $TASK_ID had ended already."
	fi
	task_json details -r | table >&2
}

# tasks_clean [ID...]
tasks_clean() {
	local word ids=() named=true
	use task/clean
	for word; do
		task_name "$word"
		[[ -d $TASK_DIR ]] || task_select "$word"
		ids+=("$TASK_ID")
	done
	if (($# == 0)); then
		named=false
		task_choose_all ids
	fi
	for word in "${ids[@]}"; do task_clean "$word" "$named"; done
}
