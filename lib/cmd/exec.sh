# shellcheck shell=bash
#: aibox exec [-t] [--] COMMAND [ARGUMENT...]
#:
#: Run one command in the running box.
#:
#: It runs in the current folder when that is shared, else in the share. Its arguments, input,
#: output and exit status pass unchanged; no shell reads them.
#:
#:   -t   give the command a terminal
#:
#:   aibox exec sudo apt-get install -y sqlite3
#:   aibox exec sh -c 'make 2>&1 | tail'

use sessions

cmd_exec() {
	local terminal=-T words folder script signal
	while (($#)); do
		case $1 in
		-t | --tty) terminal=-tt ;;
		--) shift && break ;;
		-*) reject_argument "$1" ;;
		*) break ;;
		esac
		shift
	done
	(($#)) || usage_error 'exec needs a command'
	box_select
	box_require_up

	shell_words words "$@"
	session_folder folder
	# The guest's shell stays as the parent, in silence: sshd cannot report a death by signal as a status.
	session_script script "$folder" "{ (exec -- $words 2>&3 3>&-); } 3>&2 2>/dev/null; exit"
	EXEC_TAG=aibox-exec-$$-$SRANDOM
	for signal in INT TERM HUP; do
		# shellcheck disable=SC2064 # The signal's name is meant to be fixed now.
		trap "exec_pass_signal $signal" "$signal"
	done
	session_begin "exec $1"
	session_ssh "$terminal" ": $EXEC_TAG; $script"
	session_end
	! session_lost_link "$SESSION_STATUS" || die "the link to box '$BOX' was lost while the command ran" "see: $(box_command status)"
	return "$SESSION_STATUS"
}

# ssh passes no signal on. The tag finds the shell that leads the command's process group.
exec_pass_signal() {
	trap - INT TERM HUP
	link_run 10 "kill -$1 -- -\$(pgrep -of '^[^ ]* -c : $EXEC_TAG;')" </dev/null >/dev/null 2>&1 || true
	kill "$SESSION_CLIENT" 2>/dev/null || true
	session_end
	kill "-$1" $$
}
