# A task from the queue to its result, in the task's box. stderr is its progress.
#
# The guest never names a file or hands over an archive. The host asks for one stream at a time, and
# cuts each at its limit, so no link, path or device can come back.

use settings/read runtime/running vm/link vm/state keys/token-usage net/log box/lifecycle task/box task/git
use task/queue task/record

TASK_TRANSCRIPT_BYTES=$((256 << 20))
TASK_PROGRESS_BYTES=$((19 << 20))
TASK_CLAIMS_BYTES=$((1 << 20))
TASK_TRANSFER_SECONDS=900
TASK_ANSWER_SECONDS=60
TASK_STOPPED_BY=

# task_guest SECONDS ACTION [ARGUMENT...]: services/guest/task-session.
task_guest() {
	local words
	shell_words words /aibox/services/guest/task-session "$TASK_ID" "${TASK[base]}" "${@:2}"
	link_run "$1" ". /run/aibox/enter.sh; exec $words"
}

# Keeps the start of what a guest says on stderr, and takes the rest so that it does not block.
task_keep_complaint() {
	head -c 2000 | tr -d '\0' >"$TASK_WORK/complaint"
	cat >/dev/null
}

# task_fail CAUSE: records it and dies.
task_fail() {
	task_update '.host.error = $error' --arg error "$1"
	die "$1"
}

# The guest may lie about why it failed, so its reason is recorded under "guest", apart from the host's facts.
task_record_complaint() {
	task_update '.guest.error = (($said | select(. != "")) // null)' --rawfile said "$TASK_WORK/complaint"
}

# Notes in TASK_STOPPED_BY who wants the task stopped. Fails if nobody does.
task_take_stop_request() {
	if [[ -e $TASK_WORK/cancel ]]; then
		TASK_STOPPED_BY=cancel
	elif [[ -e $TASK_WORK/owner.pid ]] && process_gone "$TASK_WORK/owner"; then
		TASK_STOPPED_BY=command-ended
	fi
	[[ -n $TASK_STOPPED_BY ]]
}

task_wait_for_memory() {
	task_admit && return 0
	note "Waiting until other tasks leave $(human_size "${CONFIG[memory]}") of memory free."
	until task_take_stop_request || task_admit; do pause 1; done
}

# task_step COMMAND...: a step that waits on the box. When a stop is asked for, the box's end ends it.
task_step() {
	local step status=0
	"$@" 2>"$TASK_WORK/step.log" &
	step=$!
	process_record "$TASK_WORK/step" "$step"
	while process_alive "$TASK_WORK/step"; do
		if task_take_stop_request && vm_running; then vm_stop --force; fi
		pause 0.05
	done
	wait "$step" || status=$?
	if task_take_stop_request; then return 0; fi
	((status == 0)) || task_fail "$(sed '1s/^aibox: //' "$TASK_WORK/step.log" | tail -c 4000)"
	printable_stream <"$TASK_WORK/step.log" >&2
}

task_hand_over() {
	local options=()
	[[ -z ${TASK[model]} ]] || options+=(--model "${TASK[model]}")
	[[ -z ${TASK[turns]} ]] || options+=(--max-turns "${TASK[turns]}")
	{ cat -- "$TASK_DIR/prompt.txt" && task_print_base; } |
		task_guest "$TASK_TRANSFER_SECONDS" start "$(stat -c %s -- "$TASK_DIR/prompt.txt")" "${TASK[harness]}" "${options[@]}" 2>&1 |
		task_keep_complaint && return
	task_record_complaint
	die "the task's box could not make its clone"
}

task_transcript_size() {
	stat -c %s -- "$TASK_DIR/transcript.jsonl"
}

# Whoever follows the progress holds its file open, so it is cut off instead of being rotated.
task_show_progress() {
	local room=$((TASK_PROGRESS_BYTES - $(stat -c %s -- "$TASK_DIR/progress.log")))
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
	local size
	size=$(task_transcript_size)
	task_guest "$((TASK['seconds'] + TASK_TRANSFER_SECONDS))" follow "$size" </dev/null 2>/dev/null |
		stdbuf -o0 head -c "$((TASK_TRANSCRIPT_BYTES + 1 - size))" | tee -a -- "$TASK_DIR/transcript.jsonl" |
		stdbuf -oL cut -b 1-1000000 | task_jq progress -Rr --unbuffered | printable_stream | task_show_progress
}

# The agent runs apart from the link, so a lost link costs nothing but a new reader.
task_read_to_end() {
	until task_read_events; do
		(($(task_transcript_size) <= TASK_TRANSCRIPT_BYTES)) && vm_running || return 0
		pause 1
	done
}

# Returns when the agent has ended, or has to be stopped.
task_watch() {
	local deadline=$((EPOCHSECONDS + TASK['seconds']))
	task_read_to_end &
	process_record "$TASK_WORK/reader" $!
	while process_alive "$TASK_WORK/reader" && ! task_take_stop_request; do
		((EPOCHSECONDS < deadline)) || { TASK_STOPPED_BY=timeout && return; }
		task_box_follow_settings
		pause 0.1
	done
	if [[ -n $TASK_STOPPED_BY ]]; then
		:
	elif ! vm_running; then
		TASK_STOPPED_BY=box-ended
	elif (($(task_transcript_size) > TASK_TRANSCRIPT_BYTES)); then
		truncate -s "$TASK_TRANSCRIPT_BYTES" -- "$TASK_DIR/transcript.jsonl"
		note "The transcript has passed its limit of $(human_size "$TASK_TRANSCRIPT_BYTES")."
		TASK_STOPPED_BY=transcript-limit
	fi
}

# task_refuse CAUSE: the disk is kept, since the cause may be an accident that the user can mend.
task_refuse() {
	task_update '.host.work = "refused"'
	task_fail "$1"
}

# Asks the guest for the commits. Until the host has them, the record says that they are on the disk.
task_collect() {
	local received=$TASK_WORK/received status=0 report
	wait_until "$TASK_ANSWER_SECONDS" box_link_settled || true
	task_guest "$TASK_ANSWER_SECONDS" report </dev/null 2>/dev/null | head -c "$TASK_CLAIMS_BYTES" >"$TASK_WORK/claims" &
	report=$!
	{ task_guest "$TASK_TRANSFER_SECONDS" pack </dev/null | head -c "$((TASK_BUNDLE_BYTES + 1))" >"$received"; } 2>&1 |
		task_keep_complaint || status=$?
	wait "$report" || true
	if ((status != 0 && $(stat -c %s -- "$received") <= TASK_BUNDLE_BYTES)); then
		task_record_complaint
		task_fail "the task's box did not hand over its commits (status $status)"
	fi
	task_update '.guest = ($claims | claims)' --rawfile claims "$TASK_WORK/claims"
	if [[ -s $received ]]; then
		task_check "$received" || task_refuse "$(task_refusal)"
		sync -- "$TASK_WORK/out/bundle"
		mv -fT -- "$TASK_WORK/out/bundle" "$TASK_DIR/result.bundle"
		task_update '.host += {work: "bundle", error: null}'
	else
		task_update '.host += {work: "none", error: null}'
	fi
}

task_work_run() {
	config_load
	task_wait_for_memory
	if [[ -z $TASK_STOPPED_BY ]]; then
		task_update '.state = "starting"'
		note "Starting the task's box."
		task_step box_start
	fi
	[[ -n $TASK_STOPPED_BY ]] || task_step task_hand_over
	[[ -z $TASK_STOPPED_BY ]] || { task_update '.host.stopped_by = $by' --arg by "$TASK_STOPPED_BY" && return; }
	task_update '.state = "running" | .host += {started: now, work: "disk"}'
	note "${TASK[harness]} is working."
	: >>"$TASK_DIR/transcript.jsonl"
	task_watch
	task_update '.state = "collecting" | .host += {ended: now, stopped_by: (($by | select(. != "")) // null)}' --arg by "$TASK_STOPPED_BY"
	if [[ $TASK_STOPPED_BY == box-ended ]]; then return 0; fi
	[[ -z $TASK_STOPPED_BY ]] || note "Stopping the agent ($TASK_STOPPED_BY), and collecting its work so far."
	# The box is sealed even if the guest says that the agent has ended, or a lying guest could work on past its time.
	task_box_seal
	task_collect
	wait_until 5 process_gone "$TASK_WORK/reader" || true
}

task_work_salvage() {
	task_box_seal
	config_load
	task_wait_for_memory
	note "Starting the task's box, with no network, to salvage its commits."
	[[ -n $TASK_STOPPED_BY ]] || task_step box_start
	[[ -n $TASK_STOPPED_BY ]] || task_collect
}

# What the host's own helpers saw. The broker refuses a task at its limit, and the agent then fails.
task_record_use() {
	local tokens network log=$BOX_LOGS/$NETLOG_NAME
	tokens=$(usage_between "${TASK[created]%.*}" 0) || tokens=null
	network=$(netlog_summary_json 0) || network=null
	cat -- "$log.1" "$log" >"$TASK_DIR/network.log" 2>/dev/null || true
	task_update '.host += {tokens: (if .payer == "key" then $tokens else null end), network: $network[0]} |
		if .guest.status != 0 and .limits.tokens and $tokens >= .limits.tokens then .host.stopped_by //= "tokens" else . end' \
		--argjson tokens "$tokens" --slurpfile network <(printf '%s\n' "$network")
}

# task_wind_up MODE STATUS: however the worker ended. The box goes, unless it holds the only copy of some work.
task_wind_up() {
	local keep=false
	process_stop "$TASK_WORK/step"
	task_load
	if [[ ${TASK[work]} == disk || ${TASK[work]} == refused ]]; then keep=true; fi
	if $keep; then vm_stop; else vm_stop --force; fi
	process_stop "$TASK_WORK/reader"
	rm -rf -- "$TASK_WORK"/{queued,admitted,received,out}
	task_record_use
	if $keep; then
		attempt _ task_box_seal
	else
		task_box_remove "${TASK[box]}"
		rm -rf -- "$TASK_WORK/base"
	fi
	task_update '.host.ended //= now |
		if $mode == "salvage" then as_of(false) elif $status > 128 then .state = "interrupted"
		elif $status > 0 then .host.error //= "aibox failed; progress.log says how" | .state = outcome else .state = outcome end' \
		--arg mode "$1" --argjson status "$2"
}
