# The user's MCP servers for Claude Code. Those that "claude.mcp" names are defined in the box too, and run there.

use base/lines settings/read home/left-behind home/off-limits

MCP_HOST_FILE=$HOME/.claude.json

# mcp_query FILTER [JQ ARGUMENT...]: on the result of lib/home/mcp.jq. Prints nothing if there is no server.
mcp_query() {
	local writer
	# The file is large, and jq is slow to start.
	grep -qsE '"mcpServers": ?\{("|$)' -- "$MCP_HOST_FILE" || return 0
	off_limits_find_writer writer "$MCP_HOST_FILE"
	[[ -z $writer ]] || return 0
	jq -r "$(<"$AIBOX_ROOT/lib/home/mcp.jq") | $1" --arg share "${CONFIG[share]}" --arg secret "$SECRET_TEXT" "${@:2}" \
		<"$MCP_HOST_FILE" 2>/dev/null || true
}

# The names of the servers that could be carried, one a line.
mcp_print_offers() {
	mcp_query 'to_entries[] | select(.value).key | select(test("^[A-Za-z0-9][A-Za-z0-9_.-]*$"))'
}

# Why a name leads to no server.
mcp_print_absence() {
	local writer
	off_limits_find_writer writer "$MCP_HOST_FILE"
	if [[ -n $writer ]]; then echo "$MCP_HOST_FILE is not read, since a box can write in $writer"; else echo "$MCP_HOST_FILE has none of that name"; fi
}

# mcp_warn_if_unknown NAME: no error, since the server may be defined later.
mcp_warn_if_unknown() {
	has_line "$(mcp_query 'keys[]')" "$1" || warn "the box gets no MCP server $1: $(mcp_print_absence)" 'see the names: claude mcp list'
}

# mcp_bring SETTINGS_FOLDER
mcp_bring() {
	local wanted lines name
	config_list wanted claude.mcp
	mapfile -t lines < <(mcp_query 'def wanted: .key | IN($ARGS.positional[]);
		({mcpServers: with_entries(select(.value and wanted))} | tojson),
		(to_entries | map(select(.value and (wanted | not))), map(select(.value == null)) | map(.key | tojson[1:-1]) | join(", "))' \
		--args "${wanted[@]}")
	[[ -z ${lines[1]-} ]] ||
		leave_behind "$1" "the MCP servers ${lines[1]}" "to have one run in the box: $(box_command config add claude.mcp NAME)"
	[[ -z ${lines[2]-} ]] || leave_behind "$1" "the MCP servers ${lines[2]}" 'an argument or the address seems to hold a secret'
	for name in "${wanted[@]}"; do
		[[ "${lines[0]-}, ${lines[2]-}," == *@("\"$name\":{"|", $name,")* ]] || leave_behind "$1" "the MCP server $name" "$(mcp_print_absence)"
	done
	[[ ${#wanted[@]} == 0 || -z ${lines[0]-} ]] || printf '%s\n' "${lines[0]}" >"$1/claude-mcp.json"
}
