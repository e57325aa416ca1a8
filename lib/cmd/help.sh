#: aibox help [COMMAND | --all]
#:
#: List the commands, or explain one.
#:
#:   --all   say what each command does, and not only the everyday ones

use base/options cmd/dispatch/commands

HELP_EVERYDAY='setup run shell task ps review undo net web doctor'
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
	options_read --all "$@"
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
	if has_option --all; then help_print_groups "${HELP_GROUPS[@]}"; else help_print_short_list; fi
	cat <<-END

		With no command, aibox opens a shell. Each command explains itself with --help.
		The box is the one that -b or AIBOX_BOX names, else the one whose share holds
		the current folder, else 'default'. 'ls', 'rm' and 'stop' work for 'list',
		'remove' and 'shutdown'.
	END
}

# help_print_groups 'TITLE: COMMAND...'...
help_print_groups() {
	local group name
	for group; do
		printf '\n%s:\n' "${group%%:*}"
		for name in ${group#*:}; do printf '  %-14s %s\n' "$name" "$(command_summary "$name")"; done
	done
}

help_print_short_list() {
	local group name others=()
	help_print_groups "Every day: $HELP_EVERYDAY"
	printf '\nThe others, which "aibox help --all" describes:\n'
	for group in "${HELP_GROUPS[@]}"; do
		for name in ${group#*:}; do [[ " $HELP_EVERYDAY " == *" $name "* ]] || others+=("$name"); done
	done
	printf '%s\n' "${others[@]}" | sort | paste -sd ' ' | fold -sw 78 | sed 's/^/  /; s/ $//'
}
