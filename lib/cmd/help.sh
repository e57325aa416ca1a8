# shellcheck shell=bash
#: aibox help [COMMAND]
#:
#: List the commands, or explain one.

cmd_help() {
	(($# <= 1)) || reject_argument "$2"
	if (($#)); then
		command_exists "$1" || reject_command "$1"
		command_help "$1"
		return
	fi
	cat <<-END
		aibox gives a coding agent a virtual machine, one shared folder and an allow-listed network.

		Usage: aibox [-b BOX] [COMMAND] [ARGUMENT...]

	END
	local name
	while read -r name; do
		printf '  %-16s %s\n' "$name" "$(command_summary "$name")"
	done < <(command_names)
	cat <<-END

		With no command, aibox opens a shell. Each command explains itself with --help.
		The box is the one that -b or AIBOX_BOX names, else the one whose share holds the
		current folder, else 'default'.
	END
}
