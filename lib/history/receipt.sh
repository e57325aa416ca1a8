# What a run did, from the host's own records. A record that cannot be read is null, and shows as unknown.

use inbox/call-log vm/memory keys/token-usage net/log guard/scan history/checkpoint history/folder

# receipt_part COMMAND...: its JSON, or null.
receipt_part() {
	local part status
	attempt_capture status part "$@"
	((status == 0)) || part=null
	printf '%s' "${part:-null}"
}

# receipt_gather SINCE_EPOCH
receipt_gather() {
	printf '{"risky":%s,"network":%s,"tokens":%s,"memory":%s,"apis":%s,"tools":%s}\n' "$(receipt_part guard_findings_json "$1")" \
		"$(receipt_part netlog_summary_json "$1")" "$(receipt_part usage_between "$1" 0)" "$(receipt_part memory_since_json "$1")" \
		"$(receipt_part call_log_summary_json api "$1")" "$(receipt_part call_log_summary_json mcp "$1")"
}

# receipt_show RUN_FILE [DAMAGED_FILE]
receipt_show() {
	local roots
	checkpoint_list_roots roots
	history_jq 'receipt_lines($aibox; $box; $ARGS.positional; $damaged)' -r --arg aibox "$(box_command)" --arg box "$BOX" \
		--arg damaged "${2-}" --args "${roots[@]}" <"$1" | printable_stream
}
