# "aibox net allow" and "aibox net remove".

use base/options settings/read net/policy net/presets net/timed-rules box/apply-settings box/change-settings

declare -gA NET_KEY_OF_KIND=([allow]=allow [private]=allow-private)
# By "KIND RULE": the rules in the settings that are in force, and this scope's with a time limit.
declare -gA NET_LISTED=() NET_TIMED=()

# Sets where the change goes, and loads the settings that are in force there.
net_choose_scope() {
	local kind listed rule
	if has_option --global; then
		NET_FILE=$GLOBAL_CONFIG NET_FOLDER=$DATA_DIR
		config_load "$GLOBAL_CONFIG" ''
	else
		NET_FILE=$BOX_CONFIG NET_FOLDER=$BOX_DATA
		config_load
	fi
	for kind in allow private; do
		config_list listed "${NET_KEY_OF_KIND[$kind]}"
		for rule in "${listed[@]}"; do NET_LISTED["$kind $rule"]=1; done
	done
	# shellcheck disable=SC2034 # Read by net_among.
	while IFS=$'\t' read -r kind rule _; do NET_TIMED["$kind $rule"]=1; done < <(timed_rules "$NET_FOLDER")
}

# net_change_and_apply COMMAND...: the rules are applied also when the command fails, so that what it did save is in force.
net_change_and_apply() {
	local status
	net_choose_scope
	attempt status "$@"
	if has_option --global; then live_apply_all; else live_apply; fi
	return "$status"
}

# net_normalise ARRAY KEY RULE...: all are checked before any is used, and each is given once.
net_normalise() {
	local lines
	lines=$(config_helper normalise "${@:2}" | awk '!seen[$0]++') || exit
	mapfile -t "$1" <<<"$lines"
}

# net_among ARRAY NET_LISTED|NET_TIMED KIND RULE...: those of the rules that are in that set.
net_among() {
	local -n net_found=$1 net_set=$2
	local rule
	net_found=()
	for rule in "${@:4}"; do
		[[ -z ${net_set["$3 $rule"]-} ]] || net_found+=("$rule")
	done
}

net_allow() {
	local kind=allow rules seconds=''
	if has_option --private; then kind=private; fi
	if has_option --for; then
		seconds=$(config_normalise duration "${OPTIONS[--for]}")
		((seconds > 0)) || usage_error "--for needs a time of 1s or more"
	fi
	net_normalise rules "${NET_KEY_OF_KIND[$kind]}" "$@"
	net_change_and_apply net_save_allowed "$kind" "$seconds" "${rules[@]}"
}

# net_save_allowed KIND SECONDS RULE...
net_save_allowed() {
	local kind=$1 seconds=$2 rules=("${@:3}") new=() rule
	for rule in "${rules[@]}"; do
		if [[ -n ${NET_LISTED["$kind $rule"]-} ]]; then note "$rule is allowed already${seconds:+, with no time limit}."; else new+=("$rule"); fi
	done
	((${#new[@]} == 0)) || net_add "$kind" "$seconds" "${new[@]}"
	if [[ ${CONFIG[network]} == none ]]; then
		warn "network is set to none, so no rule has any effect" \
			"to change that: $(net_scoped_command config set network allowlist)"
	fi
	net_warn_if_brokered "${rules[@]}"
	preset_warn "${rules[@]}"
}

net_scoped_command() {
	if has_option --global; then printf 'aibox %s --global' "$*"; else box_command "$@"; fi
}

# net_add KIND SECONDS RULE...: all of them or none.
net_add() {
	local expiry until='' timed rule
	if [[ -n $2 ]]; then
		# Rounded up, so that a rule lasts at least as long as was asked.
		expiry=$((EPOCHSECONDS + $2 + 1))
		printf -v until ' until %(%F %T)T' "$expiry"
		timed_rules_set "$NET_FOLDER" "$1" "$expiry" "${@:3}"
	else
		config_change "$NET_FILE" add "${NET_KEY_OF_KIND[$1]}" "${@:3}"
		net_among timed NET_TIMED "$1" "${@:3}"
		timed_rules_set "$NET_FOLDER" "$1" '' "${timed[@]}"
	fi
	for rule in "${@:3}"; do note "Allowed $rule$until."; done
}

net_warn_if_brokered() {
	local host blocked
	use keys/store
	policy_brokered_under blocked "$(keys_brokered_hosts)" "$@"
	for host in "${blocked[@]}"; do
		warn "$host stays blocked while the host holds its key: the guest reaches it through the broker" \
			"see the keys: aibox key list"
	done
}

net_remove() {
	local rules
	(($(options_count --timed --lasting) < 2)) || usage_error 'give --timed or --lasting, not both'
	(($(options_count --private --public) < 2)) || usage_error 'give --private or --public, not both'
	net_normalise rules allow "$@"
	net_change_and_apply net_save_removed "${rules[@]}"
}

# net_spares KIND OPTION: whether "net remove" must leave a rule of that kind, private or not. It must if OPTION was
# given, or if --private or --public names the other kind.
net_spares() {
	has_option "$2" || if [[ $1 == private ]]; then has_option --public; else has_option --private; fi
}

net_save_removed() {
	local rules=("$@") rule kind timed listed status=0
	local -A removed=() other_source=() spared=()
	for kind in private allow; do
		net_among timed NET_TIMED "$kind" "${rules[@]}"
		net_among listed NET_LISTED "$kind" "${rules[@]}"
		if net_spares "$kind" --lasting; then
			for rule in "${timed[@]}"; do spared[$rule]=spared; done
			timed=()
		fi
		if net_spares "$kind" --timed; then
			for rule in "${listed[@]}"; do spared[$rule]=spared; done
			listed=()
		fi
		timed_rules_set "$NET_FOLDER" "$kind" '' "${timed[@]}"
		((${#listed[@]} == 0)) || config_change "$NET_FILE" remove "${NET_KEY_OF_KIND[$kind]}" "${listed[@]}"
		for rule in "${timed[@]}" "${listed[@]}"; do removed[$rule]=1; done
	done
	# The config helper speaks for the rules in files.
	if ! has_option --global; then
		while IFS=$'\t' read -r _ rule _ kind; do other_source[$rule]=$kind; done < <(policy_rules | grep -v $'\tconfig$')
	fi
	for rule in "${rules[@]}"; do
		net_report_removal "$rule" "${removed[$rule]-}" "${spared[$rule]-${other_source[$rule]-}}" || status=1
	done
	if [[ ${CONFIG[network]} == open ]]; then
		warn "network is set to open, so public hosts stay reachable" \
			"to change that: $(net_scoped_command config set network allowlist)"
	fi
	return "$status"
}

# net_report_removal RULE WAS_REMOVED OTHER_SOURCE: fails if it was not this scope's to remove.
net_report_removal() {
	local why='' fix
	if [[ $3 == harness ]]; then
		why="while the harness ${1#preset:} is installed"
		fix="to remove the harness: $(box_command config remove harnesses "${1#preset:}")"
	elif [[ $3 == spared ]]; then
		why='by a rule of another kind'
		fix="see the rules: $(BOX=${BOX-default} box_command net list)"
	elif [[ $3 == project ]]; then
		why="for this workspace's project"
		fix="to remove it there: aibox -b PROJECT net remove $(quoted "$1")"
	elif [[ -n $3 ]]; then
		why='for all boxes'
		fix="to remove it there: aibox net remove $(quoted "$1") --global"
	fi
	if [[ -n $2 ]]; then
		note "Removed $1."
		[[ -z $why ]] || warn "$1 is still allowed, $why" "$fix"
	elif [[ -n $why ]]; then
		(die "$1 is allowed $why" "$fix")
	else
		(die "there is no rule $1" "see the rules: $(BOX=${BOX-default} box_command net list)")
	fi
}
