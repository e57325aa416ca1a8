# Starting a server once, as a box would, so that a fault shows now and not when an agent is working alone.

use base/lines

MCP_TRIAL_SECONDS=60
MCP_TRIAL_PAGES=20

# mcp_trial_ask ID METHOD PARAMS: writes to descriptor 5, and prints the result that comes on descriptor 6.
mcp_trial_ask() {
	local line
	printf '{"jsonrpc":"2.0","id":%s,"method":"%s","params":%s}\n' "$@" >&5
	while read -r line <&6; do
		if jq -ce --argjson id "$1" 'select(.id == $id and .method == null)' <<<"$line" >/dev/null 2>&1; then
			jq -ce '.result | objects' <<<"$line"
			return
		fi
	done
	return 1
}

mcp_trial_print_tools() {
	local page result params='{}'
	trap '' PIPE
	mcp_trial_ask 0 initialize '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"aibox","version":"1"}}' >/dev/null || return
	echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&5
	for ((page = 1; page <= MCP_TRIAL_PAGES; page++)); do
		result=$(mcp_trial_ask "$page" tools/list "$params") || return
		jq -r '.tools[]?.name' <<<"$result"
		params=$(jq -ce '{cursor: .nextCursor | strings}' <<<"$result") || return 0
	done
}

# mcp_try NAME TOOLS: warns if the server does not answer, or lacks one of those tools.
mcp_try() {
	local offered status tool folder lacking=()
	mkdir -p -- "$RUN_DIR"
	folder=$(mktemp -d -p "$RUN_DIR" mcp-trial.XXXXXX)
	mkfifo -- "$folder"/{in,out}
	timeout -k 2 "$MCP_TRIAL_SECONDS" "$AIBOX_ROOT/services/host/mcp-server" "$BOX" "$1" <"$folder/in" >"$folder/out" &
	process_record "$folder/server" $!
	attempt_capture status offered mcp_trial_print_tools 5>"$folder/in" 6<"$folder/out" 2>/dev/null
	process_stop "$folder/server"
	rm -rf -- "$folder"
	if ((status != 0)); then
		warn 'it is saved, but it did not list its tools' "see what it said: $(box_command mcp log "$1" --stderr)"
		return
	fi
	for tool in $2; do has_line "$offered" "$tool" || lacking+=("$tool"); done
	((${#lacking[@]} == 0)) || warn "it has no tool ${lacking[*]}" "it offers: ${offered//$'\n'/, }"
}
