# shellcheck shell=bash
# For each services/harness/NAME/task, the form of an agent that needs nobody at a terminal:
#
#   task [--model MODEL] [--max-turns N] [--answer FILE] [--continue] <PROMPT
#
# stdout is the harness's own events, one JSON object a line, and FILE gets its last message.
# --continue goes on with the folder's last conversation, and is for a harness that has a "resume" script.
# Status 0: the agent finished. 1: it failed. 2: bad usage. 3: it still wanted tools after N turns.

source "${BASH_SOURCE[0]%/*}/agent.sh"

TASK_OUT_OF_TURNS=3

# Sets MODEL_OPTION, MAX_TURNS, ANSWER_FILE, STARTER (run or resume), and TASK_FOLDER, which holds the file "prompt".
# shellcheck disable=SC2034 # Read by the scripts.
task_begin() {
	MODEL_OPTION=() MAX_TURNS='' ANSWER_FILE=/dev/null STARTER=run
	while (($#)); do
		if [[ $1 == --continue ]]; then STARTER=resume && shift && continue; fi
		[[ $1 =~ ^--(model|max-turns|answer)$ ]] || fail "unexpected argument '$1': the prompt goes on stdin" 2
		[[ -n ${2-} ]] || fail "$1 needs a value" 2
		case $1 in
		--model) MODEL_OPTION=("--model=$2") ;;
		--max-turns) MAX_TURNS=$2 ;;
		--answer) ANSWER_FILE=$2 ;;
		esac
		shift 2
	done
	[[ $MAX_TURNS =~ ^([1-9][0-9]{0,8})?$ ]] || fail "--max-turns takes a number above 0, not '$MAX_TURNS'" 2
	: >"$ANSWER_FILE"
	TASK_FOLDER=$(mktemp -d)
	trap task_end EXIT
	cat >"$TASK_FOLDER/prompt"
	grep -q '[^[:space:]]' "$TASK_FOLDER/prompt" || fail 'the prompt on stdin is empty' 2
}

task_end() {
	[[ -z ${TASK_PID-} ]] || kill "$TASK_PID" 2>/dev/null || true
	rm -rf "$TASK_FOLDER"
}

# task_run FILTER COMMAND...: harnesses exit 0 after some failures, so their events decide too.
# FILTER is jq, and turns an event into any of: {turn: true} when a round of tools has ended,
# {answer: TEXT}, {error: TEXT}, {finished: true}, {out_of_turns: true}.
task_run() {
	local events verdict=0 status=0
	exec {events}< <(exec "${@:2}" <"$TASK_FOLDER/prompt")
	TASK_PID=$!
	jq -nRr --unbuffered --argjson limit "${MAX_TURNS:-null}" --argjson out_of_turns "$TASK_OUT_OF_TURNS" "def facts: $1;"'
		foreach (inputs, null) as $line ({turns: 0};
			reduce ($line | fromjson? | objects | facts) as $fact (.; . + $fact | .turns += if $fact.turn then 1 else 0 end);
			($line | values),
			if .out_of_turns or ($limit and .turns >= $limit) then halt_error($out_of_turns)
			elif $line == null then halt_error(if .finished then 0 else 1 end)
			else empty end)' <&"$events" 2>"$TASK_FOLDER/outcome" &
	wait "$!" || verdict=$?
	((verdict <= 1)) || kill "$TASK_PID" 2>/dev/null || true
	exec {events}<&-
	wait "$TASK_PID" || status=$?
	TASK_PID=
	jq -r '.answer | values' "$TASK_FOLDER/outcome" >"$ANSWER_FILE" || fail "cannot read the agent's events: $(<"$TASK_FOLDER/outcome")"
	((verdict != TASK_OUT_OF_TURNS)) || fail "the agent was stopped at its limit of turns ($MAX_TURNS)" "$TASK_OUT_OF_TURNS"
	((verdict != 0 || status != 0)) || return 0
	fail "the agent failed: $(jq -r --arg status "$status" '.error // "it ended early, with status \($status)"' "$TASK_FOLDER/outcome")"
}
