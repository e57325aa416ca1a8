#: aibox exec [-t] [--] COMMAND [ARGUMENT...]
#:
#: Run one command in the running box.
#:
#: It runs in the current folder when that is shared, else in the share. Its
#: arguments, input, output and exit status pass unchanged; no shell reads them.
#:
#:   -t   give the command a terminal
#:
#:   aibox exec sudo apt-get install -y sqlite3
#:   aibox exec sh -c 'make 2>&1 | tail'

use base/options settings/boxes vm/link box/lifecycle session/sessions

cmd_exec() {
	local terminal=-T words folder
	options_read '-t,--tty REST' "$@"
	set -- "${OPERANDS[@]}"
	if has_option --tty; then terminal=-tt; fi
	(($#)) || usage_error 'exec needs a command'
	box_select
	box_require_up
	shell_words words "$@"
	session_folder folder
	session_begin "exec $1"
	trap session_end EXIT
	session_command "$terminal" "$folder" "$words"
	return "$SESSION_STATUS"
}
