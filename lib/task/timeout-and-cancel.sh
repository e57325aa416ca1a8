# What stops a task before its agent ends: its time limit, a cancel, the end of its command or box, or a full transcript.

use runtime/running fork/record task/box task/transcript

TASK_STOPPED_BY=

# Notes in TASK_STOPPED_BY who wants the task stopped. Fails if nobody does.
task_take_stop_request() {
	if [[ -e $FORK_WORK/cancel || (-e $FORK_DIR/cancelled && ! -e $FORK_DIR/salvage) ]]; then
		TASK_STOPPED_BY=cancel
	elif [[ -e $FORK_WORK/owner.pid ]] && process_gone "$FORK_WORK/owner"; then
		TASK_STOPPED_BY=command-ended
	fi
	[[ -n $TASK_STOPPED_BY ]]
}

# Returns when the agent has ended, or has to be stopped.
task_watch() {
	local deadline=$((EPOCHSECONDS + FORK['seconds']))
	task_read_to_end &
	process_record "$FORK_WORK/reader" $!
	while process_alive "$FORK_WORK/reader" && ! task_take_stop_request; do
		((EPOCHSECONDS < deadline)) || { TASK_STOPPED_BY=timeout && return; }
		task_box_follow_settings
		pause 0.1
	done
	if [[ -n $TASK_STOPPED_BY ]]; then
		:
	elif ! vm_running; then
		TASK_STOPPED_BY=box-ended
	elif (($(task_transcript_size) > TASK_TRANSCRIPT_BYTES)); then
		truncate -s "$TASK_TRANSCRIPT_BYTES" -- "$FORK_DIR/transcript.jsonl"
		note "The transcript has passed its limit of $(human_size "$TASK_TRANSCRIPT_BYTES")."
		TASK_STOPPED_BY=transcript-limit
	fi
}
