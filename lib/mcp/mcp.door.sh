# The door to the host's MCP servers. While the box has none, it has no process and no port.

use settings/read runtime/supervisors inbox/items keys/store

MCP_GUEST_PORT=3133

mcp_door_wanted() {
	local grants=("$BOX_RUN"/mcp/*)
	((${#grants[@]}))
}

mcp_door_forwards() {
	if mcp_door_wanted; then printf '%s %s\n' "$MCP_GUEST_PORT" "$BOX_RUN/doors/mcp.sock"; fi
}

# As helpers/mcp/session.h describes it.
mcp_print_grant() {
	local words tools kind=allow reach='' key=${CONFIG[mcp.$1.key]-}
	config_list words "mcp.$1.command"
	config_list tools "mcp.$1.tools"
	if [[ ${CONFIG[mcp.$1.approve]} == true ]]; then kind=approve; fi
	if [[ -n ${CONFIG[mcp.$1.url]-} && ${CONFIG[network]} == none ]]; then reach=none; fi
	# A session has its token from its start, so it must end when that is replaced or removed.
	[[ -z $key ]] || key+=$(stat -c ' %i %z' -- "$KEYS_DIR/$key" 2>/dev/null || true)
	printf '%s\n' "${words[@]}" "${CONFIG[mcp.$1.url]-}" "$key" "$reach" | sha256sum
	printf '%s\n' "$kind" "${tools[*]}"
}

mcp_door_configure() {
	local name names file
	config_list names mcp
	((${#names[@]})) || mcp_door_wanted || return 0
	for file in "$BOX_RUN"/mcp/*; do [[ " ${names[*]} " == *" ${file##*/} "* ]] || rm -f -- "$file"; done
	for name in "${names[@]}"; do write_file "$BOX_RUN/mcp/$name" mcp_print_grant "$name"; done
	if ((${#names[@]} == 0)); then
		tunnel_stop_door mcp
		rm -rf -- "$BOX_RUN/inbox/tool"
	elif process_gone tunnel/mcp; then
		tunnel_await_door mcp "the door to the host's MCP servers"
	fi
}

mcp_door_serve() {
	mcp_door_wanted || return 0
	inbox_prepare tool
	mkdir -p -- "$BOX_RUN/doors" "$BOX_LOGS/mcp"
	exec "$AIBOX_BIN/aibox-mcp" "$BOX_RUN/doors/mcp.sock" "$BOX_RUN/mcp" "$BOX_LOGS/mcp" "$BOX_RUN/inbox/tool" \
		"$AIBOX_ROOT/services/host/mcp-server" "$BOX" </dev/null
}
