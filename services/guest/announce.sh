# shellcheck shell=bash
# Making an agent known to "aibox ps". The host believes none of it, and a failure here must not stop an agent.
# ANNOUNCED, which needs no sudo, holds:
#
#   PID.agent   its start in ticks, AIBOX_SESSION, harness, terminal, folder and start as a time, one a line
#   PID.state   its state, and a number that differs at each change. services/guest/agent-hook writes it
#   PID.own     a link to a file of the harness's own, whose last line tells what its hooks leave out
#   wake        a pipe that tells services/guest/agent-states of a change

ANNOUNCED=/tmp/.aibox-agents

# start_time_of VARIABLE PID: fails if the process has ended.
start_time_of() {
	local stat fields
	{ read -r stat <"/proc/$2/stat"; } 2>/dev/null || return 1
	# shellcheck disable=SC2206 # After the name, the fields are one letter and numbers.
	fields=(${stat##*) })
	[[ ${fields[0]} != Z ]] && printf -v "$1" '%s' "${fields[19]}"
}

# announce_agent HARNESS [STATE]: this process is the agent, or becomes it by exec. One in the state "server" is left out
# until its first event. Fails for an agent that is not listed: a task's, or one that another agent runs as a tool.
announce_agent() {
	local record=$ANNOUNCED/$$ started terminal='' outer=${AIBOX_AGENT-}
	if [[ -n ${AIBOX_TASK-} ]] || [[ -n $outer && $outer != "$record" && -d /proc/${outer##*/} ]]; then
		# No such record exists, so its hooks leave the outer agent's state alone.
		export AIBOX_AGENT=/nonexistent/${outer##*/}
		return 1
	fi
	[[ ! -t 1 ]] || terminal=$(readlink "/proc/$$/fd/1")
	export AIBOX_AGENT=$record
	{
		{ [[ -d $ANNOUNCED ]] || mkdir -m 1777 "$ANNOUNCED"; } && start_time_of started $$ &&
			echo "${2:-unknown} 0" >"$record.state" &&
			printf '%s\n' "$started" "${AIBOX_SESSION:-0}" "$1" "$terminal" "${PWD//$'\n'/?}" "$EPOCHSECONDS" >"$record.agent" &&
			{ [[ ! -p $ANNOUNCED/wake ]] || echo 1<>"$ANNOUNCED/wake" || true; }
	} 2>/dev/null
}

# announce_state STATE [FROM]: for a script that knows it itself.
announce_state() {
	"${BASH_SOURCE[0]%/*}/agent-hook" "$@" </dev/null
}
