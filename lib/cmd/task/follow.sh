# Handing tasks over to their supervisors, and showing them until they end.

use base/options fork/record task/record task/spawn

task_stop_all() {
	local id
	for id; do (task_paths "$id" && task_ask_to_stop); done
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
	task_print_attempts "$1" >&2
	note 'Read one: aibox tasks diff ID' 'take it: aibox tasks fetch ID'
}

# task_run ID...: prints their folders. Unless they are detached, waits, and succeeds if one of them does.
task_run() {
	local id shown interrupted=false
	shown=$(task_progress_size)
	# A second Ctrl-C leaves them to end by themselves.
	# shellcheck disable=SC2064 # IDs are hex digits.
	trap "interrupted=true; task_stop_all $*; trap - INT" INT
	for id; do
		task_paths "$id"
		# Queued here, so that attempts start in their order.
		: >"$FORK_WORK/queued"
		task_spawn run "${OPTIONS['--detach']+--detach}"
		printf '%s\n' "$FORK_DIR"
	done
	# Handing a task over forgets an earlier request to stop it.
	if $interrupted; then task_stop_all "$@"; fi
	trap - EXIT
	unlock_all
	if has_option --detach; then
		if (($# > 1)); then note "They run by themselves. Compare them: aibox tasks compare $1"; else
			note "It runs by itself. Follow it: aibox tasks show $1 --follow"
		fi
	elif (($# > 1)); then
		task_follow_attempts "$@"
		[[ $(task_query_attempts "$1" 'any(succeeded)') == true ]]
	else
		task_follow "$shown"
		task_json details -r | table >&2
		[[ $(fork_query succeeded) == true ]]
	fi
}
