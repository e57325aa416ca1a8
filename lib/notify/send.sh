# Telling the user that something has finished or waits, in each way that the settings ask for.

use settings/read notify/desktop

# notify_send TITLE BODY NAME=VALUE...: the variables are for the user's program. A failure is only logged. Needs config_load.
notify_send() {
	if [[ ${CONFIG['notify-desktop']} == true ]]; then
		# With no desktop, as on a server, this fails each time, which is not worth a line in the log.
		desktop_notify normal "$1" "$2" &>/dev/null || true
	fi
	notify_run_command "$@"
}

# The same, by the user's program alone.
notify_run_command() {
	local status program=${CONFIG['notify-command']-}
	[[ -n $program ]] || return 0
	use notify/command
	attempt status notify_command_become "$program" "$@"
	((status == 0)) || warn "the notify-command $program failed, with status $status"
}
