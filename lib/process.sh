# shellcheck shell=bash
# Processes that we started. A record holds the pid with its start time and the host's boot ID,
# so a record left by a crash never leads to a stranger that has the same pid.

read -r HOST_BOOT_ID </proc/sys/kernel/random/boot_id

# process_identity VARIABLE PID: fails if the process has ended.
process_identity() {
	local process_stat process_name process_fields
	[[ $2 =~ ^[0-9]+$ ]] || return 1
	{ read -r process_stat <"/proc/$2/stat"; } 2>/dev/null || return 1
	process_name=${process_stat%)*}
	# shellcheck disable=SC2206 # After the name, the fields are one letter and numbers.
	process_fields=(${process_stat:${#process_name}+1})
	# A process whose first thread has ended may still be writing with its others.
	[[ ${process_fields[0]} != Z || ${process_fields[17]} != 1 ]] || return 1
	printf -v "$1" '%s %s %s' "$2" "${process_fields[19]}" "$HOST_BOOT_ID"
}

# process_record NAME PID: NAME is a path under the box's runtime folder, without ".pid".
process_record() {
	local identity
	process_identity identity "$2" || return 0
	printf '%s\n' "$identity" >"$BOX_RUN/$1.pid"
}

# process_alive NAME: also sets PROCESS_ID.
process_alive() {
	local recorded identity
	{ read -r recorded <"$BOX_RUN/$1.pid"; } 2>/dev/null || return 1
	PROCESS_ID=${recorded%% *}
	process_identity identity "$PROCESS_ID" && [[ $identity == "$recorded" ]]
}

process_gone() {
	! process_alive "$1"
}

# pause SECONDS: sleep with no child process, on a pipe that nobody writes to.
pause() {
	[[ -n ${PAUSE_PIPE-} ]] || exec {PAUSE_PIPE}<> <(:)
	read -r -t "$1" -u "$PAUSE_PIPE" || true
}

# wait_until SECONDS COMMAND...
wait_until() {
	local polls=$(($1 * 50))
	shift
	until "$@"; do
		((polls-- > 0)) || return 1
		pause 0.02
	done
}

# process_stop NAME [SECONDS]: asks, waits, then kills.
process_stop() {
	process_alive "$1" || return 0
	kill -TERM "$PROCESS_ID" 2>/dev/null || true
	wait_until "${2:-5}" process_gone "$1" && return 0
	kill -KILL "$PROCESS_ID" 2>/dev/null || true
	wait_until 10 process_gone "$1"
}

log_event() {
	printf '%(%F %T)T %s\n' -1 "$*" >&2
}
