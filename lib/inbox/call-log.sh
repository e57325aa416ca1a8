# Reading the logs of a box's calls to APIs and to tools. helpers/common/call_log.h describes them.

use base/options

CALL_LOG_DEFAULT_LAST=50

# call_log_query api|mcp FILTER [JQ ARGUMENT...]: the filter gets [{time, name, call, verdict, detail}], oldest first.
call_log_query() {
	{ cat -- "$BOX_LOGS/$1"/calls.log{.1,} 2>/dev/null || true; } | { grep -aE $'^1\t[0-9]{1,12}(\t[ -~]*){5}$' || true; } |
		jq -Rn '[inputs | split("\t")] | to_entries | group_by(.value[2]) | sort_by(.[0].key)
			| map({time: (.[0].value[1] | tonumber)} + (.[-1].value | {name: .[3], call: .[4], verdict: .[5], detail: .[6]})) | '"$2" "${@:3}"
}

# call_log_show api|mcp [NAME]: for "aibox api log" and "aibox mcp log".
call_log_show() {
	local rows last=${OPTIONS[--last]-$CALL_LOG_DEFAULT_LAST} chosen='map(select($name == "" or .name == $name)) | .[-$last:]'
	options_check_last "$last"
	if has_option --json; then
		call_log_query "$1" "$chosen" --arg name "${2-}" --argjson last "$last"
		return
	fi
	rows=$(call_log_query "$1" "$chosen"'[] | [(.time | strflocaltime("%F %T")), .name, .verdict, .call, .detail] | join("\t")' \
		-r --arg name "${2-}" --argjson last "$last")
	if [[ -z $rows ]]; then
		note "No call${2:+ to $2} is in the log of box '$BOX'."
	else
		printf 'TIME\tNAME\tVERDICT\tCALL\tDETAIL\n%s\n' "$rows" | table
	fi
}

# call_log_summary_json api|mcp SINCE: [{name, sent, refused, calls: [{call, verdict, count}]}]. Each name has at most
# 20 distinct calls, with the writes first.
call_log_summary_json() {
	[[ -e $BOX_LOGS/$1/calls.log ]] || { echo '[]' && return; }
	call_log_query "$1" 'map(select(.time >= $since)) | group_by(.name) | map({name: .[0].name,
		sent: map(select(.verdict != "refused")) | length, refused: map(select(.verdict == "refused")) | length,
		calls: (group_by(.call, .verdict) | map(.[0] + {count: length} | {call, verdict, count})
			| sort_by(.verdict == "refused", (.call | test("^(GET|HEAD) ")), -.count) | .[:20])})' -c --argjson since "$2"
}
