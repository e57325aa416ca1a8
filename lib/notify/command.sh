# The setting "notify-command".

use share/own-program share/user-env

NOTIFY_COMMAND_SECONDS=30

# notify_command_require FILE: dies unless it may be run.
notify_command_require() {
	local advice='keep it outside every share, and name it there: aibox config set --global notify-command PATH'
	own_program_refuse_reach "$1" "the notify-command $1" "$advice"
	[[ -f $1 && -x $1 ]] || die "the notify-command $1 is not a program that you can run" \
		'name one file, with no arguments, and make it executable: chmod +x FILE'
	own_program_refuse_interpreter "$1" "the notify-command $1" "$advice"
}

# notify_command_become FILE TITLE BODY NAME=VALUE...: checked at each use, since shares and links change.
notify_command_become() {
	local entry
	notify_command_require "$1"
	host_env_load_user_env
	for entry in "${@:4}"; do user_env_set "${entry%%=*}" "${entry#*=}"; done
	# What it prints may hold a token of the user's, so that stays out of the log.
	user_env_become /usr/bin/timeout -k 2 "$NOTIFY_COMMAND_SECONDS" "${@:1:3}" </dev/null &>/dev/null
}
