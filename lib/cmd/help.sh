#: aibox help [COMMAND]
#:
#: List the commands, or explain one.

use base/options cmd/dispatch/commands

HELP_GROUPS=(
	'Working in a box: run workspace ps shell exec cp web vscode ssh-config'
	'Boxes: setup start shutdown restart status box config'
	'What a box may reach: net hide key login git api mcp inbox'
	"The agent's work: review undo snapshot task tasks job"
	'Ports: service tunnel'
	'Upkeep: doctor logs check-updates update image disk uninstall completion version help'
)

cmd_help() {
	local words
	options_read '' "$@"
	operands_at_most 1
	if ((${#OPERANDS[@]})); then
		command_expand words "${OPERANDS[0]}"
		command_exists "${words[0]}" || COMMAND='' reject_command "${words[0]}"
		command_help "${words[0]}"
		return
	fi
	cat <<-END
		aibox gives a coding agent a VM, one shared folder and an allow-listed network.

		Usage: aibox [-b BOX] [-w WORKSPACE] [COMMAND] [ARGUMENT...]
	END
	local group name
	for group in "${HELP_GROUPS[@]}"; do
		printf '\n%s:\n' "${group%%:*}"
		for name in ${group#*:}; do
			printf '  %-14s %s\n' "$name" "$(command_summary "$name")"
		done
	done
	cat <<-END

		With no command, aibox opens a shell. Each command explains itself with --help.
		The box is the one that -b or AIBOX_BOX names, else the one whose share holds
		the current folder, else 'default'. 'ls', 'rm' and 'stop' work for 'list',
		'remove' and 'shutdown'.
	END
}
