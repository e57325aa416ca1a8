# Handing tasks over to their supervisors, and showing them until they end.

use base/options base/progress fork/record task/record task/spawn

task_stop_all() {
	local id
	for id; do (task_paths "$id" && task_ask_to_stop); done
}

# task_show_attempts GROUP
task_show_attempts() {
	task_print_attempts "$1" >&2
	note 'Read one: aibox tasks diff ID' 'take it: aibox tasks fetch ID'
}

# task_follow_attempts ID...: their lines side by side, and then the table.
task_follow_attempts() {
	local id followers=()
	for id; do
		(
			trap '' INT
			task_paths "$id"
			task_follow 2>&1 | stdbuf -oL sed "s/^/$id /" >&2
		) &
		followers+=("$!")
	done
	# Ctrl-C ends a wait.
	for id in "${followers[@]}"; do while ! wait "$id" && kill -0 "$id" 2>/dev/null; do :; done; done
	task_show_attempts "$1"
}

# task_follow_batch BATCH ID...: a line for each task as it ends, and then the table.
task_follow_batch() {
	local id left=("${@:2}") still fault told=''
	while ((${#left[@]})); do
		still=()
		for id in "${left[@]}"; do
			if task_is_live "$TASKS_DIR/$id/.work"; then still+=("$id") && continue; fi
			progress_clear
			(task_paths "$id" && task_json '"\(.id) \(.state): \(.title)"' -r) | printable_stream >&2 || true
		done
		left=("${still[@]}")
		task_paths "${left[0]-$2}"
		task_contact_fault fault
		[[ -z $fault || -n $told ]] || { progress_clear && note 'The batch goes on, but nothing is heard of it for now:' "$fault"; }
		told=$fault
		progress_show "$(($# - 1 - ${#left[@]})) of $(($# - 1)) tasks have ended"
		((${#left[@]} == 0)) || pause 0.5
	done
	progress_clear
	task_show_attempts "$1"
}

# task_catch_interrupt ID...: Ctrl-C cancels them. A second one leaves them to end by themselves.
task_catch_interrupt() {
	TASK_INTERRUPTED=false
	# shellcheck disable=SC2064 # IDs are hex digits.
	trap "TASK_INTERRUPTED=true; task_stop_all $*; trap - INT" INT
}

# task_run ID...: starts them on this computer, and goes on as task_see_through.
task_run() {
	local id shown
	shown=$(task_progress_size)
	task_catch_interrupt "$@"
	for id; do
		task_paths "$id"
		# Queued here, so that attempts start in their order.
		: >"$FORK_WORK/queued"
		task_spawn run "${OPTIONS['--detach']+--detach}"
		printf '%s\n' "$FORK_DIR"
	done
	# Handing a task over forgets an earlier request to stop it.
	if $TASK_INTERRUPTED; then task_stop_all "$@"; fi
	trap - EXIT
	unlock_all
	task_see_through "$shown" "$@"
}

# task_see_through SHOWN_BYTES ID...: unless they are detached, waits, and succeeds if an attempt of each prompt does.
task_see_through() {
	local shown=$1 set=$2
	shift
	if has_option --batch; then set=$(fork_query .batch -r); fi
	if has_option --detach && has_option --batch; then
		note "The batch runs by itself. See it: aibox tasks compare $set" "or stop it: aibox tasks cancel $set"
	elif has_option --detach && (($# > 1)); then
		note "They run by themselves. Compare them: aibox tasks compare $1"
	elif has_option --detach; then
		note "It runs by itself. Follow it: aibox tasks show $1 --follow"
	elif has_option --batch || (($# > 1)); then
		if has_option --batch; then task_follow_batch "$set" "$@"; else task_follow_attempts "$@"; fi
		[[ $(task_query_attempts "$set" 'group_by(.group // .id) | all(any(succeeded))') == true ]]
	else
		task_follow "$shown"
		task_json details -r | table >&2
		[[ $(fork_query succeeded) == true ]]
	fi
}
