# Showing that a long step is alive. Of one whose output goes to a log, the user sees the stages ("==> " lines).

# The folder of the console's job, if this command is one. Only our own runtime folder can hold it.
AIBOX_JOB=${CALLER_ENV[AIBOX_JOB]-}
if [[ $AIBOX_JOB != "$RUN_DIR"/* || $AIBOX_JOB == *..* ]]; then AIBOX_JOB=; fi
PROGRESS_FRAMES='|/-\ '
PROGRESS_PIPE='' PROGRESS_TICKER=''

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
	if $FANCY; then printf '\r\e[K' >&2; fi
}

# progress_begin TITLE: for work that is often quick. If progress_end has not come in a second, the title shows.
progress_begin() {
	exec {PROGRESS_PIPE}> >(progress_tick "$1")
	PROGRESS_TICKER=$!
}

# progress_stage TEXT: what that work is doing now. The subshell takes the signal if the ticker has gone.
progress_stage() {
	[[ -z $PROGRESS_PIPE ]] || (printf '%s\n' "$1" >&"$PROGRESS_PIPE") 2>/dev/null || true
}

progress_end() {
	progress_stage end
	exec {PROGRESS_PIPE}>&-
	PROGRESS_PIPE=''
	wait "$PROGRESS_TICKER" 2>/dev/null || true
}

# progress_tick TITLE: reads the stages. Where no line can be redrawn, the title is said once.
progress_tick() {
	local started=${EPOCHREALTIME/[.,]/} seconds part line='' stage='' status shown=false
	while true; do
		status=0
		IFS= read -r -t 0.2 part || status=$?
		line+=$part
		if ((status == 0)); then stage=$line line=''; fi
		if ((status == 1)) || [[ $stage == end ]]; then break; fi
		seconds=$(((${EPOCHREALTIME/[.,]/} - started) / 1000000))
		((seconds >= 1)) || continue
		$shown || $FANCY || note "$1..."
		shown=true
		progress_show "$1 ($seconds s)${stage:+: $stage}"
	done
	if $shown; then progress_clear; fi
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

# aibox-log keeps a log bounded, but setup's first steps run before that helper is built.
copy_to_log() {
	if [[ -x $AIBOX_BIN/aibox-log ]]; then "$AIBOX_BIN/aibox-log" --copy "$1"; else tee -a -- "$1"; fi
}

# run_into_log WHAT LOG COMMAND...
run_into_log() {
	"${@:3}" </dev/null 2>&1 | copy_to_log "$2" | progress_follow "$1"
}

# run_logged WHAT LOG RETRY COMMAND...: on failure, dies with the log's end, its path and RETRY.
run_logged() {
	local what=$1 log=$2 retry=$3 status
	shift 3
	mkdir -p -- "${log%/*}"
	: >"$log"
	attempt status run_into_log "$what" "$log" "$@"
	((status == 0)) || die "$what failed:" "$(tail -n 12 -- "$log" | cut -c 1-300)" "log: $log" "then try again: $retry"
}
