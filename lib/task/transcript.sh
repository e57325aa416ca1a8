# Copying the agent's events from the guest into the task's transcript, and showing them on stderr as its progress.

use runtime/running fork/ask-guest fork/record

TASK_TRANSCRIPT_BYTES=$((256 << 20))
TASK_PROGRESS_BYTES=$((19 << 20))

task_transcript_size() {
	stat -c %s -- "$FORK_DIR/transcript.jsonl"
}

# The guest's transcript starts anew with each round. An earlier one may have been stopped in the middle of a line.
task_transcript_begin() {
	local file=$FORK_DIR/transcript.jsonl
	if [[ -s $file ]]; then (($(tail -c 1 -- "$file" | wc -l))) || echo >>"$file"; else : >"$file"; fi
	task_transcript_size >"$FORK_WORK/transcript-start"
}

# Whoever follows the progress holds its file open, so it is cut off instead of being rotated.
task_show_progress() {
	local room=$((TASK_PROGRESS_BYTES - $(stat -c %s -- "$FORK_DIR/progress.log")))
	if ((room > 0)); then
		stdbuf -o0 head -c "$room"
		if IFS= read -r -n 1 _; then
			printf '\n%s\n' "The progress is at its limit of $(human_size "$TASK_PROGRESS_BYTES"). The rest is in transcript.jsonl."
		fi
	fi >&2
	cat >/dev/null
}

# Appends to the transcript from where it ends, and shows it as progress. Succeeds when the guest says that the agent
# has ended.
task_read_events() {
	local size start
	size=$(task_transcript_size) start=$(<"$FORK_WORK/transcript-start")
	fork_guest "$((FORK['seconds'] + FORK_TRANSFER_SECONDS))" task-session follow "$((size - start))" </dev/null 2>/dev/null |
		stdbuf -o0 head -c "$((TASK_TRANSCRIPT_BYTES + 1 - size))" | tee -a -- "$FORK_DIR/transcript.jsonl" |
		stdbuf -oL cut -b 1-1000000 | fork_jq progress -Rr --unbuffered | printable_stream | task_show_progress
}

# The agent runs apart from the link, so a lost link costs nothing but a new reader.
task_read_to_end() {
	until task_read_events; do
		(($(task_transcript_size) <= TASK_TRANSCRIPT_BYTES)) && vm_running || return 0
		pause 1
	done
}
