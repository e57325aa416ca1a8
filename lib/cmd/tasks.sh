#: aibox tasks list [--json]
#: aibox tasks show ID [--json | --follow]
#: aibox tasks diff ID [--stat | --json]
#: aibox tasks compare ID [--json]
#: aibox tasks continue ID PROMPT... [OPTION...]
#: aibox tasks fetch ID
#: aibox tasks cancel ID
#: aibox tasks clean [ID...] [--yes]
#:
#: List, review, continue, fetch, stop and remove tasks.
#:
#: 'diff' shows a result as text, and changes nothing. 'compare' sets the attempts
#: of a task side by side. 'continue' goes on with the same conversation and files,
#: and takes -f, --check, --model, --detach and the limits of 'aibox task'. To take
#: a task over by hand: aibox run -w ID
#:
#: 'fetch' checks a result's objects, makes or advances the branch aibox/task-ID in
#: the task's repository, and names the risky files that it touches. For an
#: interrupted task it first salvages the commits from the task's disk. 'cancel'
#: keeps the work so far. 'clean' removes the tasks that have ended, but spares
#: work that was not fetched, unless you name that task and agree. With -b, 'list'
#: and 'clean' keep to the tasks of that box. 'compare' and 'cancel' also take the
#: ID of a batch.

use base/options base/records settings/read runtime/running fork/record task/fetched task/record task/spawn job/sent

TASK_PROGRESS_LINES=200

# shellcheck disable=SC2034 # Read by action_read.
declare -gA TASKS_ACTIONS=(
	[list]='--json,--yes 0 0'
	[show]="--json,--follow,--yes 1 1 the task's ID"
	[diff]="--json,--stat,--yes 1 1 the task's ID"
	[compare]="--json,--yes 1 1 the task's ID"
	[continue]="--file,--check,--model,--timeout,--max-tokens,--max-turns,--detach,--yes 1 any the task's ID"
	[fetch]="--yes 1 1 the task's ID"
	[cancel]="--yes 1 1 the task's ID"
	[clean]="--yes 0 any the task's ID"
)

cmd_tasks() {
	options_read '--json --follow --stat -f,--file= --check= --model= --timeout= --max-tokens= --max-turns= --detach --yes' "$@"
	action_read TASKS_ACTIONS
	[[ $ACTION == @(list|clean|compare|cancel) ]] || task_select "${OPERANDS[0]}"
	sent_attend
	case $ACTION in
	list) tasks_list "${OPTIONS['--json']-false}" ;;
	show) tasks_show "${OPTIONS['--json']-false}" "${OPTIONS['--follow']-false}" ;;
	diff) tasks_diff "${OPTIONS['--json']-false}" "${OPTIONS['--stat']-false}" ;;
	compare) tasks_compare "${OPERANDS[0]}" "${OPTIONS['--json']-false}" ;;
	continue)
		use cmd/task/continue
		task_continue "${OPERANDS[@]:1}"
		;;
	fetch) tasks_fetch ;;
	cancel) tasks_cancel "${OPERANDS[0]}" ;;
	clean) tasks_clean "${OPERANDS[@]}" ;;
	esac
}

tasks_list() {
	local records rows id damaged
	damaged=$(task_damaged_ids)
	for id in $damaged; do
		task_paths "$id"
		warn "$(record_fault "$FORK_DIR/result.json"), so task $id is left out" "$(fork_advice)"
	done
	records=$(task_query_all "$NAMED_BOX" . | task_locate_fetched)
	if $1; then printf '%s\n' "$records" && return; fi
	rows=$(fork_jq '.[] | row' -r <<<"$records")
	if [[ -n $rows ]]; then
		printf '%s\n' $'ID\tSTATE\tCREATED\tBOX\tWORK\tPROMPT' "$rows" | table
	elif [[ -z $damaged ]]; then
		note "There is no task. Start one: aibox task 'PROMPT'"
	fi
}

# tasks_print_file NAME: one that the task can do without.
tasks_print_file() {
	if [[ -e $FORK_DIR/$1 ]]; then cat -- "$FORK_DIR/$1"; else warn "$FORK_DIR/$1 is missing"; fi
}

# tasks_show JSON FOLLOW
tasks_show() {
	if $2; then
		: >>"$FORK_DIR/progress.log"
		task_follow
	fi
	if $1; then
		task_located_json '. + {folder: $folder, prompt: $prompt, progress: ($progress | rtrimstr("\n") / "\n")}' -c --arg folder "$FORK_DIR" \
			--rawfile prompt <(tasks_print_file prompt.txt) --rawfile progress <(tasks_print_file progress.log | tail -n "$TASK_PROGRESS_LINES")
	else
		task_located_json 'details, "Folder\t\($folder)"' -r --arg folder "$FORK_DIR" | table
	fi
}

tasks_salvage() {
	local shown
	shown=$(task_progress_size)
	if [[ -n ${FORK[on]} ]]; then
		note "The work of task $FORK_ID is still on ${FORK[on]}, and is collected there first."
		sent_salvage
	else
		fork_has_disk || die "the disk of task $FORK_ID is gone, and its work with it" "remove the task: aibox tasks clean $FORK_ID"
		task_spawn salvage
	fi
	task_follow "$shown"
	fork_load
	if [[ ${FORK[work]} == bundle || ${FORK[work]} == none ]]; then return 0; fi
	local advice="its disk is kept; look into it: aibox -b $FORK_BOX"
	[[ -z ${FORK[on]} ]] || advice="${FORK[on]} keeps what it has; see why: aibox tasks show $FORK_ID"
	die "the commits of task $FORK_ID could not be salvaged" "$advice" "then try again, or give it up: aibox tasks clean $FORK_ID"
}

# Leaves the task with its work collected, and its project's settings loaded.
tasks_open_result() {
	use fork/result
	task_lock_ended
	box_paths "${FORK[box]}"
	config_load
	[[ ${FORK[work]} == bundle || ${FORK[work]} == none ]] || tasks_salvage
	trap fork_tidy EXIT
}

# tasks_diff JSON STAT
tasks_diff() {
	use fork/diff fork/result
	tasks_open_result
	[[ ${FORK[work]} == bundle ]] || { fork_show_no_diff "$1" && return; }
	fork_check_kept
	fork_show_diff "$@"
}

tasks_fetch() {
	use fork/result
	tasks_open_result
	[[ ${FORK[work]} == bundle ]] || die "task $FORK_ID changed nothing, so there is nothing to fetch" "see why: aibox tasks show $FORK_ID"
	fork_check_kept
	fork_import
}

# tasks_compare WORD JSON: WORD names any of the attempts. Their group has the ID of the first, which may be gone.
tasks_compare() {
	local group
	task_name "$1"
	group=$FORK_ID
	if task_was_made; then group=$(fork_query '.group // .id' -r); fi
	if $2; then task_query_attempts "$group" . | task_locate_fetched; else task_print_attempts "$group"; fi
}

# A request to another machine is kept until that can be reached.
tasks_await_cancel() {
	task_follow "$(task_progress_size)" --unless-cut-off
	task_is_live || return 0
	die "task $FORK_ID has not stopped yet, since its machine cannot be reached" 'it is stopped as soon as that answers' \
		"if that is gone for good: aibox tasks clean $FORK_ID"
}

# tasks_cancel_batch BATCH
tasks_cancel_batch() {
	local id ids
	ids=$(task_query_attempts "$1" '.[].id')
	# The last first, so that none starts in the place of one that has stopped.
	for id in $(tac <<<"$ids"); do
		task_paths "$id"
		if task_is_live; then task_ask_to_stop; fi
	done
	for id in $ids; do
		task_paths "$id"
		if task_is_live; then tasks_await_cancel; fi
	done
	task_print_attempts "$1" >&2
}

# tasks_cancel WORD
tasks_cancel() {
	use vm/state
	task_name "$1"
	if ! task_was_made; then
		tasks_cancel_batch "$FORK_ID"
		return
	fi
	box_paths "$FORK_BOX"
	if task_is_live; then
		task_ask_to_stop
		tasks_await_cancel
	elif vm_running; then
		lock_box
		vm_stop
	else
		note "Task $FORK_ID had ended already."
	fi
	task_json details -r | table >&2
}

# tasks_clean [ID...]
tasks_clean() {
	local word ids=() named=true
	use task/clean
	for word; do
		task_name "$word"
		[[ -d $FORK_DIR ]] || task_select "$word"
		ids+=("$FORK_ID")
	done
	if (($# == 0)); then
		named=false
		task_choose_all ids
	fi
	for word in "${ids[@]}"; do
		task_paths "$word"
		if $named && fork_is_readable; then fork_load; fi
		task_clean "$word" "$named"
		[[ -d $FORK_DIR || -z ${FORK[on]-} ]] || sent_forget
	done
}
