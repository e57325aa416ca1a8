# Waiting for a guest to shut down. It gets time for as long as it shows progress, up to a limit, since a hostile
# guest can show progress for ever.

use base/progress runtime/running vm/signs-of-progress

POWER_OFF_ANSWER_SECONDS=20
POWER_OFF_QUIET_SECONDS=60
# TimeoutStopSec in services/host/aibox-vm@.service must be longer.
POWER_OFF_LIMIT_SECONDS=600
# A guest may hang on a share whose daemon has ended, and never finish, while its journal goes on showing
# progress. This is its time to stop its programs and write out its data.
POWER_OFF_LOST_SHARE_SECONDS=60
POWER_OFF_NOTICE_SECONDS=30

# The link's socket. If the runtime folder was deleted, it is still reachable through its mount in QEMU's sandbox.
power_off_socket() {
	local pid
	if [[ ! -S $BOX_RUN/link.sock ]] && process_id pid qemu; then
		echo "/proc/$pid/root/link.sock"
	else
		echo "$BOX_RUN/link.sock"
	fi
}

# Sets POWER_OFF_FAULT to why the guest is still on, or to nothing. Time is counted in rounds, so that a sleep of the
# host is not held against the guest.
# shellcheck disable=SC2034 # Read by vm_power_off.
power_off_wait() {
	local socket first signs earlier round clock=0 waited=0 quiet=0 patience=$POWER_OFF_ANSWER_SECONDS asked=false told=false
	local limit=$POWER_OFF_LIMIT_SECONDS
	if vm_lost_share; then limit=$POWER_OFF_LOST_SHARE_SECONDS; fi
	socket=$(power_off_socket)
	POWER_OFF_FAULT='could not be asked to shut down'
	[[ -S $socket ]] || return 0
	# The first signs are gathered in the background, so that they do not delay the request to shut down.
	exec {first}< <(signs_of_progress)
	while :; do
		round=1
		if $asked; then
			:
		elif helper link poweroff "$socket" "$POWER_OFF_ANSWER_SECONDS" 2>/dev/null; then
			asked=true patience=$POWER_OFF_QUIET_SECONDS
		else
			round=$POWER_OFF_ANSWER_SECONDS
		fi
		[[ -v earlier ]] || { earlier=$(cat <&"$first") && exec {first}<&-; }
		if wait_on clock 1 process_gone qemu; then
			POWER_OFF_FAULT=
			break
		fi
		signs=$(signs_of_progress)
		if [[ $signs == "$earlier" ]]; then quiet=$((quiet + round)); else quiet=0; fi
		earlier=$signs waited=$((waited + round))
		if ((quiet >= patience)); then
			POWER_OFF_FAULT="did not shut down when asked, and made no progress for $patience s"
			break
		elif ((waited >= limit)); then
			POWER_OFF_FAULT="was still busy $limit s after it was asked to shut down"
			break
		elif ! $told && ((waited >= POWER_OFF_NOTICE_SECONDS && quiet == 0)); then
			progress_clear
			note "Box '$BOX' is slow to shut down, but is making progress, so it gets up to $limit s." \
				"to cut its power now: $(box_command shutdown --force)"
			told=true
		fi
		progress_show "Shutting box '$BOX' down ($waited s)"
	done
	progress_clear
}
