# `aibox git list`, `log`, and the commands for held pushes.

use base/options settings/read git/held git/rules

GATE_JSON_DIFF_BYTES=$((1 << 20))

# A push that an earlier version held has no list of the lost commits.
# shellcheck disable=SC2016 # For jq.
GATE_SUMMARY_TEXT='
	def listed($mark; $all): (.[] | "    \($mark)\(.id[:12])  \(.subject)  (\(.author))"), ($all - length | select(. > 0) | "    \($mark)and \(.) more");
	"\(.id)  \(.time | strflocaltime("%F %H:%M"))  \(.remote)",
	(.branches[]
		| "  \(.name): \(.commit_count) commit\(if .commit_count == 1 then "" else "s" end), \(
			if .old == null then "a new branch at \(.new[:12])"
			elif .forced then "FORCED over \(.old[:12]), so commits are lost"
			else "on top of \(.old[:12])" end)",
		(.lost_count as $all | .lost | values | listed("LOST "; $all)),
		(.commit_count as $all | .commits | listed(""; $all))),
	(.risky[] | "  risky (\(.kind)): \(.path)")'

git_list() {
	local GATE_RULE rules names=()
	config_load
	gate_rules rules
	for GATE_RULE in "${rules[@]}"; do
		if gate_parse_remote "${CONFIG[$GATE_RULE.remote]}"; then names+=("$REMOTE_NAME"); else names+=(''); fi
	done
	if has_option --json; then
		config_json git | jq '[to_entries[] | .value + {name: ($ARGS.positional[.key] | if . == "" then null else . end)}]' \
			--args "${names[@]}"
		return
	fi
	((${#rules[@]})) || note "Box '$BOX' reaches no git remote with your login." "add one: $(box_command git allow REMOTE)"
	for GATE_RULE in "${rules[@]}"; do
		if [[ -n ${names[${GATE_RULE#git.}]} ]]; then
			printf '%s\t%s\n' "${CONFIG[$GATE_RULE.remote]}" "$(gate_describe_rule)"
		else
			printf '%s\tignored: not an HTTPS or SSH remote\n' "${CONFIG[$GATE_RULE.remote]}"
		fi
	done | table
}

git_show_held() {
	local truncated=false
	gate_open_held "$1"
	if has_option --json; then
		(($(stat -c %s -- "$GATE_PUSH/diff") <= GATE_JSON_DIFF_BYTES)) || truncated=true
		jq --rawfile diff <(head -c "$GATE_JSON_DIFF_BYTES" -- "$GATE_PUSH/diff") --argjson diff_truncated "$truncated" \
			'. + {$diff, $diff_truncated}' "$GATE_PUSH/summary.json"
		return
	fi
	use guard/review
	review_page <(jq -r "$GATE_SUMMARY_TEXT" "$GATE_PUSH/summary.json" && echo && cat -- "$GATE_PUSH/diff")
	note "To send it: $(box_command git approve "$1")" "or drop it: $(box_command git reject "$1")"
}

git_pending() {
	local held=("$BOX_DATA"/gate/held/*) program="sort_by(.time)[] | $GATE_SUMMARY_TEXT"
	if (($#)); then
		git_show_held "$1"
	elif ((${#held[@]} == 0)); then
		if has_option --json; then echo '[]'; else note "Box '$BOX' has no push that waits for you."; fi
	else
		if has_option --json; then program='sort_by(.time)'; fi
		gate_print_held_summaries | jq -rs "$program"
		has_option --json || note "To see one's changes: $(box_command git pending ID)"
	fi
}

git_approve() {
	gate_open_held "$1"
	$ASSUME_YES || jq -r "$GATE_SUMMARY_TEXT" "$GATE_PUSH/summary.json" >&2
	confirm "Push this to $GATE_HELD_REMOTE with your login?" ||
		die 'nothing was sent' "see its changes: $(box_command git pending "$1")"
	gate_approve "$1"
	note "Pushed to $GATE_HELD_REMOTE." "${GATE_SERVER_WORDS[@]}"
}

git_reject() {
	gate_reject "$1"
	note "Dropped push $1. Its commits are still in the box."
}

git_log() {
	local last=${OPTIONS[--last]-50} program='.'
	options_check_last "$last"
	((last > 0)) || last=+1
	has_option --json || [[ -e $BOX_LOGS/git.log ]] || note "Box '$BOX' has not fetched or pushed through the gate yet."
	has_option --json || program='.[]
		| ([(.time | strflocaltime("%F %T")), .action, .decision, .remote, .id,
			(.refs[] | "\(.ref | ltrimstr("refs/heads/"))@\(.new[:12])")] | map(values) | join("  ")),
		((.reason, .detail) | values | "    " + gsub("\n"; "\n    "))'
	{ cat -- "$BOX_LOGS"/git.log{.1,} 2>/dev/null || true; } | tail -n "$last" |
		jq -Rrn "[inputs | fromjson?] | $program" | if has_option --json; then cat; else printable_stream; fi
}
