# "aibox net list", "check", "log" and "suggest".

use base/folders base/json base/options settings/read net/log net/policy net/presets

NET_LOG_DEFAULT_LAST=50

# net_describe_rules BROKERED: policy_rules, with "box" or "global" in place of "config", and with three more fields: a
# preset's hosts, its warning, and the brokered hosts that the rule covers to no effect.
net_describe_rules() {
	local kind rule expiry source hosts warning blocked
	local -A shared=()
	while IFS=$'\t' read -r kind rule _ source; do
		if [[ $source == config ]]; then shared["$kind $rule"]=global; fi
	done < <(config_load "$GLOBAL_CONFIG" '' && policy_rules 2>/dev/null)
	while IFS=$'\t' read -r kind rule expiry source; do
		hosts=() warning=''
		if [[ $source == config ]]; then source=${shared["$kind $rule"]-box}; fi
		if [[ $rule == preset:* ]]; then
			preset_hosts hosts "${rule#preset:}"
			warning=$(preset_warning "${rule#preset:}")
		fi
		policy_brokered_under blocked "$1" "$rule" "${hosts[@]}"
		printf '%s\t' "$kind" "$rule" "$expiry" "$source" "${hosts[*]}" "$warning"
		printf '%s\n' "${blocked[*]}"
	done < <(policy_rules)
}

net_list() {
	local brokered presets=(apt npm) file rules ways_out
	use keys/store
	config_load
	brokered=$(keys_brokered_hosts)
	for file in "$AIBOX_ROOT"/services/presets/*; do presets+=("${file##*/}"); done
	if has_option --json; then
		net_describe_rules "$brokered" | jq -Rn --arg network "${CONFIG[network]}" --arg brokered "$brokered" '{
			network: $network,
			rules: [inputs | split("\t") | {rule: .[1], private: (.[0] == "private"), source: .[3],
				expires: (.[2] | tonumber | if . == 0 then null else . end), hosts: (.[4] | split(" ")),
				warning: (.[5] | if . == "" then null else . end), brokered: (.[6] | split(" "))}],
			brokered: ($brokered | split("\n")),
			presets: $ARGS.positional
		}' --args "${presets[@]}"
		return
	fi
	printf 'Network: %s\n\n' "${CONFIG[network]/none/none, so no rule has any effect}"
	rules=$(net_describe_rules "$brokered")
	awk -F '\t' -v OFS='\t' 'NF { print $1, $2, $3, $4, $5 ($7 == "" ? "" : ($5 == "" ? "" : "; ") "stays blocked, as brokered: " $7) }' <<<"$rules" |
		net_rule_rows | table
	ways_out=$(awk -F '\t' '$6 != "" && !seen[$2]++ { printf " %s", $2 }' <<<"$rules")
	[[ -z $ways_out ]] || printf '\nAnyone can receive data through:%s\n' "$ways_out"
	[[ -z $brokered ]] || printf '\nOnly through the key broker: %s\n' "${brokered//$'\n'/ }"
	printf '\nPresets: %s\n' "${presets[*]}"
}

net_rule_rows() {
	local kind rule expiry source hosts until
	printf 'RULE\tFROM\tUNTIL\tHOSTS\n'
	while IFS=$'\t' read -r kind rule expiry source hosts; do
		until=-
		[[ $expiry == 0 ]] || printf -v until '%(%F %T)T' "$expiry"
		if [[ $kind == private ]]; then rule+=' (private)'; fi
		printf '%s\t%s\t%s\t%s\n' "$rule" "$source" "$until" "${hosts:--}"
	done
}

# net_check_target TEXT: HOST:PORT in canonical form. Not every target could be a rule, so the
# spellings of rules are tried only for what the proxy would not take as it is.
net_check_target() {
	local target=$1 port=443
	if [[ ! $target =~ ^([A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?$ ]]; then
		if [[ ${target,,} == http://* ]]; then port=80; fi
		target=$(config_normalise allow "$target") || exit 2
	fi
	[[ $target =~ :[0-9]+$ ]] || target+=:$port
	printf '%s' "$target"
}

net_check() {
	local target answer code sentence rule fix policy=$BOX_RUN/proxy/policy status=0
	target=$(net_check_target "$1")
	# A running proxy's own rules, or else those that it would be given.
	if [[ ! -f $policy ]]; then
		config_load
		policy=$RUN_DIR/policy-check.$$
		write_file "$policy" policy_print
	fi
	answer=$(helper proxy check "$policy" "$target") || status=$?
	[[ $policy == "$BOX_RUN"/* ]] || rm -f -- "$policy"
	((status == 0)) || exit "$status"
	{ read -r code && read -r sentence && read -r rule && read -r fix; } <<<"$answer" || true
	if [[ $code == invalid ]]; then usage_error "'$1' is not a host, such as example.org or example.org:22"; fi
	[[ -z ${fix-} ]] || fix=$(box_command "$fix")

	if has_option --json; then
		printf '{"allowed":%s,' "$([[ $code == allowed ]] && echo true || echo false)"
		json_members target "${sentence%% *}" reason "$code" rule "${rule-}" message "$sentence" command "${fix-}"
		printf '}\n'
	else
		printf '%s\n' "$sentence"
		[[ -z ${fix-} ]] || note "To allow it: $fix"
	fi
	[[ $code == allowed ]]
}

net_log() {
	local last=${OPTIONS[--last]-$NET_LOG_DEFAULT_LAST} blocked=0
	if has_option --blocked; then blocked=1; fi
	options_check_last "$last"
	if has_option --follow; then
		net_log_follow "$last" "blocked_only=$blocked"
	elif has_option --json; then
		netlog_view json "last=$last" "blocked_only=$blocked"
	else
		net_log_text "last=$last" "blocked_only=$blocked"
	fi
}

# Turns the Unix time that starts each line into local time, up to an empty line.
net_format_times() {
	local time rest
	while IFS=$'\t' read -r time rest && [[ -n $time ]]; do printf '%(%F %T)T%s%s\n' "$time" "$1" "$rest"; done
}

net_log_text() {
	local view refusals
	view=$(netlog_view text "$@")
	if [[ ${view:0:1} != [0-9] ]]; then
		note "Nothing has been $(has_option --blocked && echo blocked || echo logged) in box '$BOX'."
		return
	fi
	refusals=$(sed '1,/^$/d' <<<"$view")
	{
		printf 'TIME\tHOST\tPORT\tVERDICT\tSENT\tRECEIVED\tRULE OR REASON\n'
		net_format_times $'\t' <<<"$view"
	} | table
	[[ -n $refusals ]] || return 0
	printf '\n'
	printf 'BLOCKED\tTIMES\tREASON\tTO ALLOW IT\n%s\n' "$refusals" | table
}

# The readers end with this process, however it ends.
net_log_follow() {
	local lines=$1 log=$BOX_LOGS/$NETLOG_NAME
	((lines > 0)) || lines=+1
	mkdir -p -- "${log%/*}"
	: >>"$log"
	if has_option --json; then
		tail -n "$lines" -F --pid $$ -- "$log" 2>/dev/null | netlog_awk follow-json "$2"
	else
		tail -n "$lines" -F --pid $$ -- "$log" 2>/dev/null | netlog_awk follow-text "$2" | net_format_times '  '
	fi
}

net_suggest() {
	local folder rows presets preset file
	config_load
	folder=${CONFIG[share]}
	# In a share that holds many projects, the one that the user is in.
	if [[ $folder != none ]] && path_within "$CALLER_DIR" "$folder"; then folder=$CALLER_DIR; fi
	rows=$(policy_suggestions "$folder")
	if has_option --json; then
		while IFS=$'\t' read -r preset file && [[ -n $preset ]]; do
			printf '%s\t%s\t%s\n' "$preset" "$file" "$(preset_warning "$preset")"
		done <<<"$rows" | jq -Rn '[inputs | split("\t")
			| {rule: "preset:\(.[0])", file: .[1], warning: (.[2] | if . == "" then null else . end)}]'
	elif [[ -z $rows ]]; then
		note "The project's files call for no preset that box '$BOX' lacks."
	else
		printf 'RULE\tBECAUSE OF\npreset:%s\n' "${rows//$'\n'/$'\n'preset:}" | table
		mapfile -t presets < <(cut -f1 <<<"$rows")
		preset_warn "${presets[@]/#/preset:}"
		note "To allow them: $(box_command net allow "${presets[@]/#/preset:}")"
	fi
}

net_pending() {
	local rows
	use inbox/items cmd/inbox/report
	rows=$(inbox_print_items | jq -c 'select(.kind == "host")')
	inbox_print_rows "$rows"
}
