# "aibox tasks continue": another round of a task's agent, on the disk that the last one left.

use base/options settings/read keys/payer fork/record task/box task/payer task/record cmd/task/follow cmd/task/request

task_require_continuable() {
	[[ $(fork_query .host.taken_over) == null ]] || die "task $FORK_ID was taken over by hand" "go on there: aibox run -w $FORK_BOX"
	[[ -z ${FORK[on]} ]] || die "task $FORK_ID ran on ${FORK[on]}, which keeps no conversation" \
		"fetch it, then start from there: aibox task --on ${FORK[on]} --from $FORK_BRANCH PROMPT"
	fork_has_disk || die "task $FORK_ID no longer has its disk, and with it its conversation" \
		"fetch it, then start from there: aibox task --from $FORK_BRANCH PROMPT"
	task_agent_has_run || die "the agent of task $FORK_ID never started" 'give the task again'
	[[ -f $CONFIG_DIR/boxes/${FORK[box]}.yaml ]] || die "box '${FORK[box]}', whose settings task $FORK_ID has, is gone" "keep its work: aibox tasks fetch $FORK_ID"
}

# task_continue WORD...: for the selected task. Its model, check and limits stay, except where new ones are given. New
# tokens come on top of those that it has spent.
task_continue() {
	local timeout=null
	task_read_request "$@"
	task_lock_ended
	task_require_continuable
	box_paths "${FORK[box]}"
	config_load
	mkdir -p -- "$FORK_WORK"
	task_save_text "$FORK_WORK/prompt" "${TASK_REQUEST[file]}" "$@"
	task_check_payer "${FORK[harness]}" "${TASK_REQUEST[model]:-${FORK[model]}}" "${TASK_REQUEST['max-tokens']}"
	[[ -z ${FORK[tokens]} || $PAYER == key ]] || die "task $FORK_ID has a limit of tokens, which needs an API key to pay"
	if has_option --timeout; then timeout=${TASK_REQUEST[timeout]}; fi
	task_stop_leftover_box
	# shellcheck disable=SC2016 # For jq.
	fork_update '.limits |= {seconds: ($seconds // .seconds), turns: ($turns // .turns), tokens: (if $tokens then $tokens + $spent else .tokens end)}
		| . + {state: "queued", $payer, model: (($model | or_null) // .model), check: (($check | or_null) // .check),
			last_title: ($prompt | title), follow_ups: (.follow_ups + 1), guest: (.guest | map_values(null))}
		| .host += {started: null, ended: null, stopped_by: null, error: null}' \
		--argjson seconds "$timeout" --argjson turns "${TASK_REQUEST['max-turns']:-null}" --argjson tokens "${TASK_REQUEST['max-tokens']:-null}" \
		--argjson spent "$(task_print_spent)" --arg payer "$PAYER" --arg model "${TASK_REQUEST[model]}" --arg check "${TASK_REQUEST[check]}" \
		--rawfile prompt "$FORK_WORK/prompt"
	fork_load
	{ printf '\n--- Follow-up %s ---\n' "${FORK[follow_ups]}" && cat -- "$FORK_WORK/prompt"; } >>"$FORK_DIR/prompt.txt"
	task_box_open
	note "Task $FORK_ID goes on. $PAYER_NOTICE"
	task_run "$FORK_ID"
}

# A sealed box may be running, to be looked into.
task_stop_leftover_box() (
	use vm/state
	box_paths "$FORK_BOX"
	lock_box
	vm_stop
)

# What counts against the task's limit so far. Called in the project's box.
task_print_spent() {
	use keys/token-usage
	usage_between "${FORK[created]%.*}" 0 "${FORK[group]:-$FORK_ID}"
}
