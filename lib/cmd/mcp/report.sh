# "aibox mcp list" and "aibox mcp log".

use base/options settings/read inbox/call-log

MCP_STDERR_LINES=50

mcp_list() {
	local servers
	servers=$(config_json mcp | jq '[to_entries[] | {name: .key} + (.value | {tools, approve, command, url, key})]')
	if has_option --json; then
		printf '%s\n' "$servers"
	elif [[ $servers == '[]' ]]; then
		note "Box '$BOX' has no MCP server of this computer." "add one: $(box_command mcp add NAME --tools A,B -- COMMAND)"
	else
		jq -r '["NAME", "TOOLS", "CALLS", "SERVER"], (.[] | [.name, (.tools | join(",")), if .approve then "after approval" else "at once" end,
			if .url then .url + (if .key then " (key \(.key))" else "" end) else .command | join(" ") end]) | join("\t")' <<<"$servers" | table
	fi
}

mcp_log() {
	local file name shown=false
	if ! has_option --stderr; then
		call_log_show mcp "$@"
		return
	fi
	[[ $(options_count --json --last) == 0 ]] || usage_error '--stderr does not go with --json or --last'
	for file in "$BOX_LOGS"/mcp-stderr/*.log; do
		name=$(basename -s .log -- "$file")
		[[ $name == "${1-$name}" ]] || continue
		printf '==> %s\n' "$name"
		tail -n "$MCP_STDERR_LINES" -- "$file" | printable_stream
		shown=true
	done
	$shown || note "No server${1:+ called $1} of box '$BOX' has printed anything."
}
