# Keeping the guest's clock with the host's. It stands still while the VM is paused or the host sleeps. The host dates the
# share's files, so a guest that is even a little behind sees new files in the future, and make warns of them.

use runtime/markers runtime/supervisors vm/link

CLOCK_SAMPLES=8
CLOCK_PATIENCE_SECONDS=60

# Has the tunnel set the clock, so that no command waits for it.
clock_ask_to_set() {
	marker_set set-clock 2>/dev/null || return 0
	tunnel_wake
}

# clock_measure_lag VARIABLE: in microseconds. The quickest of several exchanges has the least error.
clock_measure_lag() {
	local command sample asked answer answered quickest=''
	# shellcheck disable=SC2016 # For the guest's shell.
	shell_words command bash -c 'while read -r _; do echo "${EPOCHREALTIME//[!0-9]/}"; done'
	coproc CLOCK_READER { link_run "$CLOCK_PATIENCE_SECONDS" "$command" 2>/dev/null; }
	for ((sample = 0; sample < CLOCK_SAMPLES; sample++)); do
		asked=${EPOCHREALTIME//[!0-9]/}
		echo >&"${CLOCK_READER[1]-}" && read -r -n 100 -u "${CLOCK_READER[0]-}" answer || return
		answered=${EPOCHREALTIME//[!0-9]/}
		# The agent's start-up files may print lines of their own.
		[[ $answer =~ ^[1-9][0-9]{0,17}$ ]] || continue
		((answered - asked < ${quickest:-answered})) || continue
		quickest=$((answered - asked))
		printf -v "$1" '%d' "$(((asked + answered) / 2 - answer))"
	done
	[[ -n $quickest ]]
}

# The clock is moved by its lag, since a time that was sent would be old once the guest had started "date".
clock_set() (
	local lag sign=+
	clock_measure_lag lag || exit
	((lag >= 0)) || sign=- lag=$((-lag))
	link_run_as_root "$CLOCK_PATIENCE_SECONDS" "$(printf "date --set='%s%d.%06d seconds'" "$sign" "$((lag / 1000000))" "$((lag % 1000000))")" </dev/null >/dev/null
)
