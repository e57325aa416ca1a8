# The rows of "aibox ps" for a box or a workspace. They come from files of the host's alone, so no guest can hold it up.

use base/json settings/harness settings/kinds settings/workspaces runtime/markers runtime/running vm/libvirt
use keys/payer keys/token-usage activity/claims fork/record workspace/record

# An agent that ended while it was detached keeps its row for so long, since nobody saw it end.
PS_ENDED_SECONDS=3600

declare -ga PS_VALUES=()
# The pids of the aibox commands whose agents have a row, or are known to have ended.
declare -gA PS_COVERED=()

ps_print_box_state() {
	if marker_is_set stopping; then
		echo stopped
	elif ! vm_running; then
		if process_alive vm; then echo starting; else echo stopped; fi
	elif ! marker_is_set ready && ! vm_is_cut_off; then
		echo starting
	elif marker_is_set paused || { [[ -d $BOX_RUN/v ]] && ! virt_seems_running; }; then
		echo paused
	else
		echo running
	fi
}

# ps_print_tokens HARNESS SINCE: nothing unless a key pays. The ledger tells boxes apart, and not the agents in one.
ps_print_tokens() {
	local payer=guest tokens
	if [[ -n $1 ]]; then payer_of payer "$(harness_provider "$1")" "$1"; fi
	if box_gets workspace-row; then
		tokens=$(usage_between "${FORK[created]%.*}" 0)
		if [[ $payer == key ]] || ((tokens > 0)); then echo "$tokens"; fi
	elif [[ $payer == key && -n $2 ]]; then
		usage_between "$2" 0
	fi
}

# ps_add HARNESS STATE SINCE BRANCH FOLDER ATTACHED BEGAN SHARED
ps_add() {
	local tokens
	tokens=$(ps_print_tokens "$1" "$7") || tokens=
	PS_VALUES+=("${@:1:6}" "$tokens" "$8")
}

# ps_add_claim ID STATE SINCE
ps_add_claim() {
	local record attached=false
	if [[ ${CLAIM[$1.life]} == running ]]; then
		claim_find_record record "$1" || record=sessions/${CLAIM[$1.session]}
		if process_alive "$record"; then attached=true; fi
	fi
	ps_add "${CLAIM[$1.harness]}" "$2" "$3" "${CLAIM[$1.branch]}" "${CLAIM[$1.folder]}" "$attached" "${CLAIM[$1.began]}" "${CLAIM[$1.shared]}"
}

# ps_add_claims CURRENT
ps_add_claims() {
	local id state since
	for id in "${CLAIM_IDS[@]}"; do
		since=${CLAIM[$id.since]}
		PS_COVERED[${CLAIM[$id.session]}]=1
		if [[ ${CLAIM[$id.life]} == ended ]]; then
			if ! box_gets workspace-row && claim_is_detached "$id" && ((EPOCHSECONDS - since < PS_ENDED_SECONDS)); then
				ps_add_claim "$id" "$(ps_print_ending "$id")" "$since"
			fi
		elif $1; then
			state=${CLAIM[$id.state]}
			if [[ $state == @(ready|failed) ]]; then state=waiting; fi
			ps_add_claim "$id" "$state" "$since"
		else
			ps_add_claim "$id" unknown ''
		fi
	done
}

ps_print_ending() {
	if [[ ${CLAIM[$1.state]} == finished ]]; then echo finished; else echo stopped; fi
}

# ps_add_record RECORD PID ATTACHED: if that is an "aibox run" of whose agent the guest has said nothing.
ps_add_record() {
	local what=''
	{ IFS= read -r what <"$1.what"; } 2>/dev/null || true
	[[ -z ${PS_COVERED[$2]-} && $what == *' in /'* ]] && harness_is_agent "${what%% in /*}" || return 0
	PS_COVERED[$2]=1
	ps_add "${what%% in /*}" unknown '' '' "${what#* in }" "$3" '' false
}

# ps_add_unclaimed CURRENT: every agent on a terminal is announced, so a detached one that a current report lacks has ended.
ps_add_unclaimed() {
	local record pid
	for record in "$BOX_RUN"/agents/*.what; do
		record=${record%.what}
		if process_id pid "$record"; then
			ps_add_record "$record" "${record##*-}" true
			PS_COVERED[$pid]=1
		elif ! $1; then
			ps_add_record "$record" "${record##*-}" false
		fi
	done
	for record in "$BOX_RUN"/sessions/*.what; do
		if process_id pid "${record%.what}"; then ps_add_record "${record%.what}" "$pid" true; fi
	done
}

# ps_add_empty_workspace BOX_STATE CURRENT: its row says how its last agent ended.
ps_add_empty_workspace() {
	local id last='' state=stopped
	for id in "${CLAIM_IDS[@]}"; do
		if [[ -z $last ]] || ((${CLAIM[$id.since]} > ${CLAIM[$last.since]})); then last=$id; fi
	done
	if [[ $1 == starting ]]; then
		state=starting
	elif [[ $1 != stopped ]] && ! $2; then
		state=unknown
	elif [[ -n $last ]]; then
		ps_add_claim "$last" "$(ps_print_ending "$last")" "${CLAIM[$last.since]}"
		return
	fi
	ps_add "${FORK[harness]}" "$state" '' '' '' false '' false
}

# ps_print_box BOX: one JSON object a row. Call it in a subshell.
ps_print_box() {
	local state current=false kind=box name=$1 id='' project=$1 branch='' folder=''
	box_paths "$1"
	if kind_read_workspace name project; then
		workspace_enter "$1"
		fork_load
		kind=workspace id=$FORK_ID branch=$FORK_BRANCH
		clone_read _ folder || true
	fi
	state=$(ps_print_box_state)
	if [[ $state == @(running|paused) ]]; then
		claims_load
		if [[ $state == running ]]; then current=$CLAIMS_ARE_CURRENT; fi
		$current || warn "$kind '$name' does not say what its agents do at the moment" "see: $(box_command status)"
		ps_add_claims "$current"
		ps_add_unclaimed "$current"
	fi
	if [[ $kind == workspace && ${#PS_VALUES[@]} == 0 ]]; then ps_add_empty_workspace "$state" "$current"; fi
	((${#PS_VALUES[@]})) || return 0
	# The first row holds what all the others have in common.
	# shellcheck disable=SC2016 # For jq.
	jq_rows 'harness state since branch folder attached tokens shared' 'def number: if . then tonumber else . end;
		(.[0] | [.[]]) as [$kind, $name, $id, $box, $project, $branch, $folder, $box_state] | .[1:][]
		| {$kind, $name, $id, $box, $project, harness, on: null, state, since: (.since | number), branch: (.branch // $branch),
			tokens: (.tokens | number), folder: (.folder // $folder), title: null,
			attached: (.attached == "true"), tokens_shared: (.shared == "true"), outcome: null, $box_state}' \
		"$kind" "$name" "$id" "$1" "$project" "$branch" "$folder" "$state" "${PS_VALUES[@]}"
}
