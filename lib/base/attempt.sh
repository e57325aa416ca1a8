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
