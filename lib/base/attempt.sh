# Going on after a failure. Everywhere else "set -e" ends the command. Bash switches that off in all that runs
# under "if", "!", "&&" or "||", subshells and background jobs included, so those are only for single steps.

# attempt VARIABLE COMMAND...: runs it in a subshell with "set -e" on, and stores its status.
attempt() {
	local -
	set +e
	(
		set -e
		"${@:2}"
	)
	printf -v "$1" '%d' "$?"
}

# attempt_capture STATUS_VARIABLE OUTPUT_VARIABLE COMMAND...: the same, and stores what it printed.
attempt_capture() {
	local - captured_text
	set +e
	captured_text=$(
		set -e
		"${@:3}"
	)
	printf -v "$1" '%d' "$?"
	printf -v "$2" '%s' "$captured_text"
}

# attempt_each COMMAND WORD...: runs the command with each word, and fails at the end if any of them did.
attempt_each() {
	local each_word each_status each_result=0
	for each_word in "${@:2}"; do
		attempt each_status "$1" "$each_word"
		((each_status == 0)) || each_result=1
	done
	return "$each_result"
}

# attempt_side_by_side COMMAND...: runs the commands, which are one word each, at once. Fails at the end if any did.
attempt_side_by_side() {
	local side_command side_job side_jobs=() side_result=0
	for side_command; do
		"$side_command" &
		side_jobs+=($!)
	done
	for side_job in "${side_jobs[@]}"; do wait "$side_job" || side_result=1; done
	return "$side_result"
}
