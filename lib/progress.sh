# shellcheck shell=bash
# Long steps: their output goes to a log, and the user sees the stages ("==> " lines) in it.

PROGRESS_FRAMES='|/-\ '

# progress_tell_job FILE LINE: for the web console, which names a job's folder in AIBOX_JOB. The line is
# written over the last, so that a reader never finds the file empty.
progress_tell_job() {
	[[ -z ${AIBOX_JOB-} ]] || printf '%s\n' "$2" 2>/dev/null 1<>"$AIBOX_JOB/$1" || true
}

# progress_step NUMBER TOTAL: that step begins.
progress_step() {
	progress_tell_job step "[$1, $2]"
}

# progress_show TEXT: redraws the one line of progress. Only a terminal or the console gets it.
progress_show() {
	progress_tell_job activity "${1//[$'\t\r\n']/ }"
	$FANCY || return 0
	local text
	printable text "${1//[$'\t\n']/ }"
	PROGRESS_FRAME=$(((${PROGRESS_FRAME:-0} + 1) % 4))
	# Line wrap is off while it is drawn, so that a long line cannot scroll.
	printf '\r\e[K\e[?7l%s %s\e[?7h' "${PROGRESS_FRAMES:PROGRESS_FRAME:1}" "$text" >&2
}

progress_clear() {
	progress_tell_job activity ''
	! $FANCY || printf '\r\e[K' >&2
}

progress_follow() {
	local title=$1 line started=$SECONDS
	while IFS= read -r -n 4096 line; do
		if [[ $line == '==> '* ]]; then
			title=${line#'==> '}
			progress_clear
			note "  $title"
		fi
		progress_show "$title ($((SECONDS - started)) s): ${line:0:100}"
	done
	progress_clear
}

# Setup's first steps come before the helper that keeps a log bounded.
copy_to_log() {
	if [[ -x $AIBOX_BIN/aibox-log ]]; then "$AIBOX_BIN/aibox-log" --copy "$1"; else tee -a -- "$1"; fi
}

# run_logged WHAT LOG RETRY COMMAND...: on failure, dies with the log's end, its path and RETRY.
run_logged() {
	local what=$1 log=$2 retry=$3
	shift 3
	mkdir -p -- "${log%/*}"
	: >"$log"
	# In the background only so that "set -e" holds inside it; Ctrl-C still reaches it.
	(
		trap - INT
		"$@" </dev/null 2>&1 | copy_to_log "$log" | progress_follow "$what"
	) &
	wait "$!" || die "$what failed:" "$(tail -n 12 -- "$log" | cut -c 1-300)" "log: $log" "then try again: $retry"
}
