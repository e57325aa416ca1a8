# A task from the queue to its result, in the task's box. stderr is its progress.

use settings/read runtime/running vm/room vm/state keys/token-usage net/log box/lifecycle fork/ask-guest fork/box fork/give
use fork/record fork/result task/box task/queue task/record task/timeout-and-cancel task/transcript

# More than services/guest/task-session sends of any claim.
TASK_CLAIM_BYTES=70000

# task_fail CAUSE: records it and dies.
task_fail() {
	fork_update '.host.error = $error' --arg error "$1"
	die "$1"
}

task_wait_for_memory() {
	task_admit && return 0
	note "Waiting until other tasks or boxes leave room${ROOM_FIGURES:+: $ROOM_FIGURES}."
	until task_take_stop_request || task_admit; do pause 1; done
}

# task_step COMMAND...: a step that waits on the box. When a stop is asked for, the box's end ends it.
task_step() {
	local step status=0
	"$@" 2>"$FORK_WORK/step.log" &
	step=$!
	process_record "$FORK_WORK/step" "$step"
	while process_alive "$FORK_WORK/step"; do
		if task_take_stop_request && vm_running; then vm_stop --force; fi
		pause 0.05
	done
	wait "$step" || status=$?
	if task_take_stop_request; then return 0; fi
	((status == 0)) || task_fail "$(task_print_cause "$FORK_WORK/step.log")"
	printable_stream <"$FORK_WORK/step.log" >&2
}

# The prompt, and for the first round what the clone is made of.
task_print_input() {
	cat -- "$FORK_WORK/prompt"
	if [[ $1 == first ]]; then fork_print_given; fi
}

task_hand_over() {
	local round=first options=()
	((FORK['follow_ups'] == 0)) || round=next
	[[ -z ${FORK[model]} ]] || options+=(--model "${FORK[model]}")
	[[ -z ${FORK[turns]} ]] || options+=(--max-turns "${FORK[turns]}")
	task_print_input "$round" | fork_guest "$FORK_TRANSFER_SECONDS" task-session start "$round" "$(stat -c %s -- "$FORK_WORK/prompt")" \
		"$(task_leftover_title)" "${FORK[check]}" "${FORK[harness]}" "${options[@]}" 2>&1 | fork_keep_complaint && return
	fork_record_complaint
	die "the task's box could not make its clone"
}

# What the agent leaves uncommitted is committed under the title of its last prompt.
task_leftover_title() {
	printf '%s' "${FORK[last_title]:-${FORK[title]}}"
}

# task_refuse CAUSE: the disk is kept, since the cause may be an accident that the user can mend.
task_refuse() {
	fork_update '.host.work = "refused"'
	task_fail "$1"
}

# The guest sends its claims, each ended by NUL, and then its bundle. One session has both, since each costs an emulated
# guest much time.
task_print_bundle() {
	local name claim
	fork_guest "$FORK_TRANSFER_SECONDS" task-session pack force "$(task_leftover_title)" | {
		for name in status answer error check_status check_output; do
			IFS= read -rd '' -n "$TASK_CLAIM_BYTES" claim || true
			printf '%s\0' "$name" "$claim"
		done >"$FORK_WORK/claims"
		cat
	}
}

task_receive() {
	wait_until "$FORK_ANSWER_SECONDS" box_link_settled || true
	fork_receive task_print_bundle
}

# Asks the guest for the commits. Until the host has them, the record says that they are on the disk.
task_collect() {
	local status=0 receiving
	task_receive &
	receiving=$!
	process_record "$FORK_WORK/step" "$receiving"
	# The box is sealed even if the guest says that the agent has ended, or a lying guest could work on past its time.
	task_box_seal
	# A signal ends a wait too.
	while process_alive "$FORK_WORK/step"; do wait "$receiving" || true; done
	wait "$receiving" || status=$?
	if ((status != 0)); then
		fork_record_complaint
		task_fail "the task's box did not hand over its commits (status $status)"
	fi
	fork_update '.guest = ($claims | claims)' --rawfile claims "$FORK_WORK/claims"
	if [[ -s $FORK_WORK/received ]]; then
		{ fork_check "$FORK_WORK/received" && fork_receive_large_files; } || task_refuse "$(fork_refusal)"
		fork_keep_result
	else
		fork_update without_work
		rm -f -- "$FORK_DIR/result.bundle"
	fi
}

task_work_run() {
	config_load
	task_wait_for_memory
	if [[ -z $TASK_STOPPED_BY ]]; then
		fork_update '.state = "starting"'
		note "Starting the task's box."
		task_step box_start
	fi
	[[ -n $TASK_STOPPED_BY ]] || task_step task_hand_over
	[[ -z $TASK_STOPPED_BY ]] || { fork_update '.host.stopped_by = $by' --arg by "$TASK_STOPPED_BY" && return; }
	fork_update '.state = "running" | .host += {started: now, work: "disk"}'
	note "${FORK[harness]} is working."
	task_transcript_begin
	rm -rf -- "$FORK_WORK/given"
	task_watch
	fork_update '.state = "collecting" | .host += {ended: now, stopped_by: ($by | or_null)}' --arg by "$TASK_STOPPED_BY"
	if [[ $TASK_STOPPED_BY == box-ended ]]; then return 0; fi
	[[ -z $TASK_STOPPED_BY ]] || note "Stopping the agent ($TASK_STOPPED_BY), and collecting its work so far."
	task_collect
	wait_until 5 process_gone "$FORK_WORK/reader" || true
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
	local tokens spent network log=$BOX_LOGS/$NETLOG_NAME
	tokens=$(usage_between "${FORK[created]%.*}" 0) || tokens=null
	spent=$tokens
	[[ -z ${FORK[group]} ]] || spent=$(usage_between "${FORK[created]%.*}" 0 "${FORK[group]}") || spent=null
	network=$(netlog_summary_json 0) || network=null
	cat -- "$log.1" "$log" >"$FORK_DIR/network.log" 2>/dev/null || true
	fork_update '.host += {tokens: (if .payer == "key" then $tokens else null end), network: $network[0]} |
		if .guest.status != 0 and .limits.tokens and $spent >= .limits.tokens then .host.stopped_by //= "tokens" else . end' \
		--argjson tokens "$tokens" --argjson spent "$spent" --slurpfile network <(printf '%s\n' "$network")
}

# task_wind_up MODE STATUS: however the worker ended. A box that holds the only copy of some work stays a box, to be
# looked into. One in which no agent ever ran is removed, and so is a job's.
task_wind_up() {
	local holds_work=false
	process_stop "$FORK_WORK/step"
	fork_load
	if task_work_is_on_disk; then holds_work=true; fi
	if $holds_work; then vm_stop; else vm_stop --force; fi
	room_release
	process_stop "$FORK_WORK/reader"
	rm -rf -- "$FORK_WORK"/{queued,given,prompt}
	fork_tidy
	task_record_use
	if $holds_work; then
		attempt _ task_box_seal
	elif task_is_in_job; then
		# It has borrowed no layer, and the box that jobs run under may be running on another node with the same home.
		fork_remove_box
	elif task_agent_has_run; then
		task_box_put_away
	else
		fork_remove_box "${FORK[box]}"
	fi
	task_is_in_job || attempt _ task_box_drop_old
	fork_update '.host.ended //= now |
		if $mode == "salvage" then as_of(false) elif $status > 128 then .state = "interrupted"
		elif $status > 0 then .host.error //= "aibox failed; progress.log says how" | .state = outcome else .state = outcome end' \
		--arg mode "$1" --argjson status "$2"
}
