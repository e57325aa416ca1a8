# Processes that we started. A record holds the pid with its start time and the host's boot ID,
# so a record left by a crash never leads to a stranger that has the same pid.

read -r HOST_BOOT_ID </proc/sys/kernel/random/boot_id
SLOW_HOST_FACTOR=10

# process_identity VARIABLE PID: fails if the process has ended.
process_identity() {
	local process_stat process_name process_fields
	[[ $2 =~ ^[0-9]+$ ]] || return 1
	{ read -r process_stat <"/proc/$2/stat"; } 2>/dev/null || return 1
	process_name=${process_stat%)*}
	# shellcheck disable=SC2206 # After the name, the fields are one letter and numbers.
	process_fields=(${process_stat:${#process_name}+1})
	# A zombie with more than one thread counts as alive, since its other threads may still be writing.
	if [[ ${process_fields[0]} == Z && ${process_fields[17]} == 1 ]]; then return 1; fi
	printf -v "$1" '%s %s %s' "$2" "${process_fields[19]}" "$HOST_BOOT_ID"
}

# process_record NAME PID: the record is the file NAME.pid, in the box's runtime folder unless NAME is a full path.
process_record() {
	local identity
	process_identity identity "$2" || return 0
	[[ $1 == /* ]] || set -- "$BOX_RUN/$1"
	printf '%s\n' "$identity" >"$1.pid"
}

# process_id VARIABLE NAME: gives the pid of a recorded process, or fails if it has ended.
process_id() {
	local process_recorded process_now
	[[ $2 == /* ]] || set -- "$1" "$BOX_RUN/$2"
	{ read -r process_recorded <"$2.pid"; } 2>/dev/null || return 1
	process_identity process_now "${process_recorded%% *}" && [[ $process_now == "$process_recorded" ]] || return 1
	printf -v "$1" '%s' "${process_recorded%% *}"
}

process_alive() {
	process_id _ "$1"
}

process_gone() {
	! process_alive "$1"
}

# pause SECONDS: sleep with no child process, on a pipe that nobody writes to.
pause() {
	[[ -n ${PAUSE_PIPE-} ]] || exec {PAUSE_PIPE}<> <(:)
	read -r -t "$1" -u "$PAUSE_PIPE" || true
}

# For the start of a trap that must run to its end. Bash 5.2 can run a trap inside a pause, whose time-out would then
# abort the trap. A new pause discards that time-out.
forget_pause() {
	pause 0.001
}

# wait_on CLOCK SECONDS COMMAND...: goes on with a wait that has lasted CLOCK milliseconds, for SECONDS more. Each pause
# is a fiftieth of the wait so far, from 20 ms to 1 s, so polling takes little from the work that is awaited. Only the
# pauses count, so a host that is slow or asleep gets more time.
wait_on() {
	local -n wait_clock=$1
	local wait_end=$((wait_clock + $2 * 1000)) wait_step
	until "${@:3}"; do
		((wait_clock < wait_end)) || return 1
		wait_step=$((wait_clock < 1000 ? 20 : wait_clock < 50000 ? wait_clock / 50 : 1000))
		((wait_clock + wait_step <= wait_end)) || wait_step=$((wait_end - wait_clock))
		wait_clock=$((wait_clock + wait_step))
		printf -v wait_step '%d.%03d' $((wait_step / 1000)) $((wait_step % 1000))
		pause "$wait_step"
	done
}

# wait_until SECONDS COMMAND...
wait_until() {
	# shellcheck disable=SC2034 # Read by wait_on.
	local wait_so_far=0
	wait_on wait_so_far "$@"
}

# process_work NAME...: prints the CPU time that each has used, with that of its children that have ended.
process_work() {
	local pid name stat fields
	for name; do
		process_id pid "$name" || continue
		{ read -r stat <"/proc/$pid/stat"; } 2>/dev/null || continue
		read -ra fields <<<"${stat##*) }"
		echo "${fields[*]:11:4}"
	done
}

# wait_while_working SECONDS 'NAME...' COMMAND...: for what those processes bring about. On a slow host they get the
# time again for as long as they used some of the CPU in it, up to SLOW_HOST_FACTOR times.
wait_while_working() {
	# shellcheck disable=SC2034 # Read by wait_on.
	local wait_so_far=0 wait_round wait_names wait_work wait_earlier=''
	read -ra wait_names <<<"$2"
	for ((wait_round = 0; wait_round < SLOW_HOST_FACTOR; wait_round++)); do
		if wait_on wait_so_far "$1" "${@:3}"; then return 0; fi
		wait_work=$(process_work "${wait_names[@]}")
		if [[ $wait_work == "$wait_earlier" ]]; then break; fi
		wait_earlier=$wait_work
	done
	return 1
}

# process_stop NAME [SECONDS]: asks, waits, then kills.
process_stop() {
	local pid
	process_id pid "$1" || return 0
	kill -TERM "$pid" 2>/dev/null || true
	wait_until "${2:-5}" process_gone "$1" && return 0
	kill -KILL "$pid" 2>/dev/null || true
	wait_until 10 process_gone "$1"
}

log_event() {
	printf '%(%F %T)T %s\n' -1 "$*" >&2
}
