# shellcheck disable=SC2034
# The git gate's rules and log. docs/git.md describes the gate. Under BOX_DATA/gate it keeps:
#
#   mirrors/NAME    a bare copy of a remote, which only the host's git writes, from the remote
#   incoming/ID     a push that is arriving
#   held/ID         a push that waits for the user

use base/json settings/kinds settings/read git/push

GATE_GUEST_PORT=3130
GATE_HOST_FORM='([A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:]+\])'

# gate_name VARIABLE HOST PATH: what a repository is called, whichever way its URL is spelt.
gate_name() {
	local name_path=$3
	while [[ $name_path == /* ]]; do name_path=${name_path#/}; done
	while [[ $name_path == */ ]]; do name_path=${name_path%/}; done
	printf -v "$1" '%s/%s' "${2,,}" "${name_path%.git}"
}

# gate_parse_remote TEXT: sets REMOTE_URL, REMOTE_NAME, REMOTE_HOST, REMOTE_PUBLIC (the URL for a guest
# to see) and REMOTE_PREFIX (that, up to its path).
# Fails for anything but HTTP(S) and SSH: a local path could lie in a share.
gate_parse_remote() {
	local user='([A-Za-z0-9_][^/@:]*@)?' path
	REMOTE_URL=$1
	if [[ $1 =~ ^([A-Za-z0-9-]+\.[A-Za-z0-9.-]+)(:[0-9]+)?/ ]]; then REMOTE_URL=https://$1; fi
	if [[ $REMOTE_URL =~ ^((https?|ssh)://$user$GATE_HOST_FORM(:[0-9]+)?/)(.+)$ ]]; then
		REMOTE_PREFIX=${BASH_REMATCH[1]} REMOTE_HOST=${BASH_REMATCH[4],,} path=${BASH_REMATCH[6]}
	elif [[ $1 != *://* && $1 =~ ^($user$GATE_HOST_FORM:)([^:-].*)$ ]]; then
		REMOTE_PREFIX=${BASH_REMATCH[1]} REMOTE_HOST=${BASH_REMATCH[3],,} path=${BASH_REMATCH[4]}
	else
		return 1
	fi
	gate_name REMOTE_NAME "$REMOTE_HOST" "$path"
	# A user name as long as a token may be one, and must not reach the guest.
	if [[ $REMOTE_PREFIX =~ ^(https?://)[^@]{20,}@(.*)$ ]]; then REMOTE_PREFIX=${BASH_REMATCH[1]}${BASH_REMATCH[2]}; fi
	REMOTE_PUBLIC=$REMOTE_PREFIX$path
	[[ $REMOTE_NAME != */ ]]
}

# gate_rules ARRAY: the keys of the rules in CONFIG, such as git.0. A task has none: its work leaves as a bundle.
gate_rules() {
	local -n gate_keys=$1
	local gate_index
	gate_keys=()
	box_gets door-gate || return 0
	for ((gate_index = 0; gate_index < ${CONFIG['git.#']:-0}; gate_index++)); do gate_keys+=("git.$gate_index"); done
}

# gate_find_rule NAME: sets GATE_RULE to the first rule for that repository, and parses its remote.
gate_find_rule() {
	local rules
	gate_rules rules
	for GATE_RULE in "${rules[@]}"; do
		if gate_parse_remote "${CONFIG[$GATE_RULE.remote]}" && [[ $REMOTE_NAME == "$1" ]]; then
			gate_mirror_of GATE_MIRROR "$1"
			return 0
		fi
	done
	return 1
}

# gate_mirror_of VARIABLE NAME: no remote holds a comma, so no two share a folder.
gate_mirror_of() {
	printf -v "$1" '%s/gate/mirrors/%s' "$BOX_DATA" "${2//\//,}"
}

# gate_permits fetch|approve|force|ci
gate_permits() {
	[[ ${CONFIG[$GATE_RULE.$1]} == true ]]
}

# What GATE_RULE lets a box do, in words that follow "may".
gate_describe_rule() {
	local patterns text=''
	config_list patterns "$GATE_RULE.push"
	if gate_permits fetch; then text=fetch; fi
	if ((${#patterns[@]})); then
		text+="${text:+, and }push to ${patterns[*]}"
		if gate_permits force; then text+=', with force'; fi
		if gate_permits ci; then text+=', with changes to CI'; fi
		if gate_permits approve; then text+=', each push held for approval'; fi
	fi
	printf '%s' "${text:-do nothing}"
}

# gate_admit fetch|push NAME: finds the rule, or fails with the reason in GATE_PROBLEM.
gate_admit() {
	if [[ ${CONFIG[network]} == none ]]; then
		GATE_PROBLEM="this box has no network; the user can change that: $(box_command config set network allowlist)"
	elif ! gate_find_rule "$2"; then
		GATE_PROBLEM="$2 is not among this box's git remotes; the user can add it: $(box_command git allow "$(quoted "$2")")"
	elif [[ $1 == fetch ]] && ! gate_permits fetch; then
		GATE_PROBLEM="this box may not fetch from $2; the user can see the rule: $(box_command git list)"
	elif [[ $1 == push && ${CONFIG["$GATE_RULE.push.#"]:-0} == 0 ]]; then
		GATE_PROBLEM="this box may not push to $2; the user can allow it: "
		GATE_PROBLEM+=$(box_command git allow "$(quoted "$REMOTE_PUBLIC")" --push "'agent/*'")
	else
		return 0
	fi
	return 1
}

# gate_log fetch|push NAME DECISION [REASON [DETAIL]]. For a push, GATE_UPDATES holds "OLD NEW REF" lines.
gate_log() {
	local update old new ref separator=''
	[[ -d $BOX_LOGS ]] || mkdir -p -- "$BOX_LOGS"
	# A here-string is one write, so records of two connections cannot mix.
	"$AIBOX_BIN/aibox-log" "$BOX_LOGS/git.log" <<<"$(
		printf '{"version":1,"time":%s,' "$EPOCHSECONDS"
		json_members action "$1" remote "$2" decision "$3" reason "${4-}" detail "${5-}" id "${GATE_ID-}"
		printf ',"refs":['
		for update in "${GATE_UPDATES[@]}"; do
			read -r old new ref <<<"$update"
			printf '%s{' "$separator"
			json_members ref "$ref" old "$old" new "$new"
			printf '}'
			separator=,
		done
		printf ']}'
	)"
}
