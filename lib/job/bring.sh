# Bringing an ended task's result home. The machine is trusted no more than a guest: it names no file, each stream is cut
# at its limit, and the commits are checked against the user's own repository.

use settings/read fork/record fork/result task/record task/transcript job/folder job/place job/report

# network.log is the proxy's log and its rotated part, of 10 MiB each.
BRING_LOG_BYTES=$((21 << 20))

# bring_read_part NAME LIMIT: from stdin into .work/NAME. Status 3 is an answer that breaks the form.
bring_read_part() {
	local size
	IFS= read -r -n 20 size || return 1
	[[ $size =~ ^(0|[1-9][0-9]{0,14})$ ]] && ((size <= $2)) || return 3
	head -c "$size" >"$FORK_WORK/$1" && (($(stat -c %s -- "$FORK_WORK/$1") == size))
}

bring_read_parts() {
	bring_read_part report "$JOB_RECORD_BYTES" && bring_read_part transcript "$((TASK_TRANSCRIPT_BYTES + 1))" &&
		bring_read_part network "$BRING_LOG_BYTES" && bring_read_part received "$FORK_BUNDLE_BYTES"
}

bring_check() {
	box_paths "${FORK[box]}"
	config_load
	{ fork_check "$FORK_WORK/received" && fork_receive_large_files place_ask lfs "${FORK[job]}" "$FORK_ID"; } || die "$(fork_refusal)"
	fork_keep_bundle
}

# bring_close FILTER [JQ ARGUMENT...]: puts the machine's report in the record, and then applies the filter. A stop
# that the user did not ask for, as at the machine's shutdown or by Slurm, is an interruption.
bring_close() {
	local report asked=false
	if [[ -e $FORK_WORK/cancel ]]; then asked=true; fi
	report=$(job_jq report -Rsc "$FORK_WORK/report")
	fork_update '. * $report[0] | if .state == "cancelled" and ($asked | not) then .state = "interrupted" | .host.stopped_by = "command-ended" else . end
		| '"$1" --argjson asked "$asked" --slurpfile report <(printf '%s' "$report") "${@:2}"
}

# bring_refuse CAUSE: the machine keeps its copy, since the cause may be one here that passes, such as a moved repository.
bring_refuse() {
	bring_close '.state = "failed" | .host += {work: "refused", error: $cause}' --arg cause "$1"
}

# The record is closed in one write, so an interruption leaves the task to be brought again.
bring_result() {
	local status=0 facts=/dev/null cause
	: >"$FORK_WORK/report"
	bring_read_parts < <(place_ask result "${FORK[job]}" "$FORK_ID" "${FORK[job_index]}" </dev/null) || status=$?
	((status != 3)) || { bring_refuse "the result was refused: ${FORK[on]} did not send it in the agreed form" && return; }
	((status == 0)) || die "the result of task $FORK_ID did not arrive whole" "$FULL_DISK_ADVICE"
	mv -fT -- "$FORK_WORK/transcript" "$FORK_DIR/transcript.jsonl"
	printable_stream <"$FORK_WORK/network" >"$FORK_DIR/network.log"
	if [[ -s $FORK_WORK/received ]]; then
		attempt status bring_check 2>"$FORK_WORK/complaint"
		cause=$(task_print_cause "$FORK_WORK/complaint")
		((status == 0)) || { bring_refuse "$cause" && return; }
		facts=$FORK_WORK/out/facts.json
	fi
	bring_close 'if $facts != [] then .host += $facts[0] + {work: "bundle"}
		elif .host.work == "refused" then .state = "failed" | .host.error //= "its commits did not arrive" else . end' --slurpfile facts "$facts"
}

bring_remove_copy() {
	local status
	attempt status place_ask remove "${FORK[job]}" "$FORK_ID" </dev/null &>/dev/null
	((status == 0)) || echo "${FORK[on]} may still have a copy. To remove it, run there: aibox job remove ${FORK[job]} $FORK_ID" >>"$FORK_DIR/progress.log"
}

# bring_home ID: the machine's copy is removed only once the record here is closed.
bring_home() {
	task_paths "$1"
	fork_load
	if fork_state_is_active "${FORK[state]}"; then
		bring_result
		fork_load
	fi
	fork_tidy
	rm -f -- "$FORK_WORK"/{report,transcript,network}
	task_work_is_on_disk || bring_remove_copy
	rm -f -- "$FORK_WORK/away"
}
