# A task from the queue to its result, in the task's box. stderr is its progress.
#
# The guest never names a file or hands over an archive. The host asks for one stream at a time, and
# cuts each at its limit, so no link, path or device can come back.

use settings/read runtime/running vm/state keys/token-usage net/log box/lifecycle task/ask-guest task/box task/git
use task/queue task/record task/timeout-and-cancel

TASK_CLAIMS_BYTES=$((1 << 20))

# task_fail CAUSE: records it and dies.
task_fail() {
	task_update '.host.error = $error' --arg error "$1"
	die "$1"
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
