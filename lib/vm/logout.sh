# At logout and at the host's shutdown, systemd kills the user's units once user@UID.service has had its time to stop.
# That is 2 minutes by default, and Ubuntu cuts it to 5 s, in which a guest can write out its data but may not shut down.

use runtime/running runtime/supervisors

# Drop-ins apply in the order of their names, and Ubuntu's is timeout.conf.
LOGOUT_DROP_IN=/etc/systemd/system/user@$EUID.service.d/zz-aibox.conf

# Prints systemd's words for that time, such as "5s" or "1min 30s", or nothing if the system's manager does not say.
logout_limit() {
	systemctl show --property=TimeoutStopUSec --value "user@$EUID.service" 2>/dev/null || true
}

# Whether that time is under a minute. systemd prints the largest unit first, so it then starts with seconds or less.
logout_is_hasty() {
	have_user_systemd && [[ $(logout_limit) =~ ^[0-9.]+[mu]?s( |$) ]]
}

# A line of shell, to show and to run as root.
logout_fix_command() {
	printf '%s\n' "mkdir -p ${LOGOUT_DROP_IN%/*} && printf '[Service]\\nTimeoutStopSec=120\\n' >$LOGOUT_DROP_IN && systemctl daemon-reload"
}

# For a start, before the records of the last boot are cleared. Only a VM that was killed leaves them.
logout_warn_after_kill() {
	[[ -e $BOX_DATA/running/qemu.pid ]] && ! vm_running && logout_is_hasty || return 0
	warn "box '$BOX' did not finish shutting down last time, and a logout leaves it only $(logout_limit) for that" \
		'give it more: aibox setup logout'
}
