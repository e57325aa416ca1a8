#: aibox mcp list [--json]
#: aibox mcp add NAME --tools A,B [--approve] [--yes] -- COMMAND...
#: aibox mcp add NAME --tools A,B [--approve] [--yes] --url URL [--key KEY]
#: aibox mcp remove NAME
#: aibox mcp log [NAME] [--last N] [--stderr] [--json]
#:
#: Give a box some tools of an MCP server on this computer.
#:
#:   --tools A,B   the only tools that the box can list and call
#:   --approve     hold each call until you approve it: aibox inbox
#:   --url URL     a server at that address, in place of a command
#:   --key KEY     the token for it, by default NAME; 'none' for no token
#:   --last N      show the newest N calls (default 50; 0 for all)
#:   --stderr      show what the servers themselves printed
#:
#: The command runs with your rights, outside the box, once for each agent. It must
#: not come from a share, nor be given a path in one. A token is saved with
#: 'aibox key set KEY', and stays on the host. 'add' replaces one of that name.
#:
#:   aibox mcp add notes --tools search,read -- ~/bin/notes-server
#:   aibox mcp add tracker --tools create --approve --url https://t.example/mcp

use base/options settings/boxes

# shellcheck disable=SC2034 # Read by action_read.
declare -gA MCP_ACTIONS=(
	[list]='--json 0 0'
	[add]='--tools,--approve,--url,--key,--yes 1 any a name, such as notes'
	[remove]='- 1 1 the name of a server'
	[log]='--last,--stderr,--json 0 1 the name of a server'
)

cmd_mcp() {
	options_read '--tools= --approve --url= --key= --last= --stderr --json --yes' "$@"
	action_read MCP_ACTIONS
	box_select
	case $ACTION in
	add | remove) use cmd/mcp/change ;;
	*) use cmd/mcp/report ;;
	esac
	"mcp_$ACTION" "${OPERANDS[@]}"
}
