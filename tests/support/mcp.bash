# shellcheck shell=bash
# The real door to MCP servers with no VM, and a test as the agent. The server is the protocol's makers' own.
# shellcheck disable=SC2034 # The tests read these variables.

EVERYTHING=(node "$AIBOX_ROOT/tests/servers/node_modules/@modelcontextprotocol/server-everything/dist/index.js")

start_mcp_door() {
	# shellcheck disable=SC2016 # Expanded by in_library.
	MCP_SOCKET=$(in_library 'settings/read mcp/mcp.door' 'config_load; mcp_door_configure; echo "$BOX_RUN/doors/mcp.sock"')
	start_in_network "$AIBOX_ROOT/services/host/door" default mcp
	eventually 20 test -S "$MCP_SOCKET"
}

# open_session NAME: what the agent is sent goes to ~/heard. SESSION is its process.
open_session() {
	printf '%s\n' "$1" >said
	: >heard
	start socat -t 0.05 'OPEN:said,ignoreeof!!OPEN:heard,append' "UNIX-CONNECT:$MCP_SOCKET"
	SESSION=$!
	request 0 initialize '{"protocolVersion": "2025-06-18", "capabilities": {"sampling": {}, "roots": {}}}'
}

# send_request ID METHOD [PARAMS]
send_request() {
	printf '{"jsonrpc":"2.0","id":%s,"method":"%s","params":%s}\n' "$1" "$2" "${3:-{\}}" >>said
}

# await_answer ID: sets ANSWER.
await_answer() {
	eventually 60 grep -q "^{\"id\":$1,.*}\$" heard
	ANSWER=$(grep "^{\"id\":$1," heard)
}

request() {
	send_request "$@"
	await_answer "$1"
}

# call_tool ID TOOL [ARGUMENTS]
call_tool() {
	request "$1" tools/call "{\"name\": \"$2\", \"arguments\": ${3:-{\}}}"
}
