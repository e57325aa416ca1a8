# The names of the host's MCP servers that a guest has. Each harness wires its agent to them as it starts.

use settings/kinds settings/read

mcp_guest_settings() {
	local names
	config_list names mcp
	if ((${#names[@]})) && box_gets door-mcp; then printf '%s\n' "${names[@]}" >"$1/mcp-servers"; fi
}
