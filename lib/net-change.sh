# shellcheck shell=bash
# "aibox net allow" and "aibox net remove".

use box config live options policy timed-rules

declare -gA NET_KEY_OF_KIND=([allow]=allow [private]=allow-private)

# Sets where the change goes, and loads the settings that are in force there.
net_choose_scope() {
	if has_option --global; then
		NET_FILE=$GLOBAL_CONFIG NET_FOLDER=$DATA_DIR
		config_load "$GLOBAL_CONFIG" ''
	else
		NET_FILE=$BOX_CONFIG NET_FOLDER=$BOX_DATA
		config_load
	fi
}

# Also run when one of several rules fails, so that those before it are in force as saved.
net_apply() {
	if has_option --global; then live_apply_all; else live_apply; fi
}

# net_normalise ARRAY KEY RULE...: all are checked before any is used.
net_normalise() {
	local -n net_rules=$1
	local text rule
	for text in "${@:3}"; do
		rule=$(config_normalise "$2" "$text") || exit
		net_rules+=("$rule")
	done
}

# net_config_lists KIND RULE
net_config_lists() {
	local listed
	config_list listed "${NET_KEY_OF_KIND[$1]}"
	[[ " ${listed[*]} " == *" $2 "* ]]
}

net_allow() {
	local kind=allow rules=() rule seconds=''
	! has_option --private || kind=private
	if has_option --for; then
		seconds=$(config_normalise duration "${OPTIONS[--for]}")
		((seconds > 0)) || usage_error "--for needs a time of 1s or more"
	fi
	net_normalise rules "${NET_KEY_OF_KIND[$kind]}" "$@"
	net_choose_scope
	trap 'net_apply || exit 1' EXIT
	for rule in "${rules[@]}"; do net_allow_rule "$kind" "$rule" "$seconds"; done
	if [[ ${CONFIG[network]} == none ]]; then
		warn "network is set to none, so no rule has any effect" \
			"to change that: $(net_scoped_command config set network allowlist)"
	fi
	net_warn_if_brokered "${rules[@]}"
}

net_scoped_command() {
	if has_option --global; then printf 'aibox %s --global' "$*"; else box_command "$@"; fi
}

# net_allow_rule KIND RULE SECONDS
net_allow_rule() {
	local expiry
	if net_config_lists "$1" "$2"; then
		note "$2 is allowed already${3:+, with no time limit}."
	elif [[ -n $3 ]]; then
		# Rounded up, so that the rule lasts at least as long as was asked.
		expiry=$((EPOCHSECONDS + $3 + 1))
		timed_rule_set "$NET_FOLDER" "$1" "$2" "$expiry"
		note "Allowed $2 until $(printf '%(%F %T)T' "$expiry")."
	else
		config_change "$NET_FILE" add "${NET_KEY_OF_KIND[$1]}" "$2"
		! timed_rule_exists "$NET_FOLDER" "$1" "$2" || timed_rule_set "$NET_FOLDER" "$1" "$2"
		note "Allowed $2."
	fi
}

net_warn_if_brokered() {
	local host
	use keys
	for host in $(keys_brokered_hosts); do
		[[ " $* " == *" $host "* || " $* " == *" ${host%:443} "* ]] || continue
		warn "$host stays blocked while the host holds its key: the guest reaches it through the broker" \
			"see the keys: aibox key list"
	done
}

net_remove() {
	local rules=() rule
	net_normalise rules allow "$@"
	net_choose_scope
	trap 'net_apply || exit 1' EXIT
	for rule in "${rules[@]}"; do net_remove_rule "$rule"; done
	[[ ${CONFIG[network]} != open ]] || warn "network is set to open, so public hosts stay reachable" \
		"to change that: $(net_scoped_command config set network allowlist)"
}

net_remove_rule() {
	local kind removed=false
	for kind in private allow; do
		if timed_rule_exists "$NET_FOLDER" "$kind" "$1"; then
			timed_rule_set "$NET_FOLDER" "$kind" "$1"
			removed=true
		fi
		if net_config_lists "$kind" "$1"; then
			config_change "$NET_FILE" remove "${NET_KEY_OF_KIND[$kind]}" "$1"
			removed=true
		fi
	done
	net_choose_scope
	net_find_other_source "$1"
	if $removed; then
		note "Removed $1."
		[[ -z $NET_OTHER_SOURCE ]] || warn "$1 is still allowed, $NET_OTHER_SOURCE" "$NET_OTHER_FIX"
	elif [[ -n $NET_OTHER_SOURCE ]]; then
		die "$1 is allowed $NET_OTHER_SOURCE" "$NET_OTHER_FIX"
	else
		die "there is no rule $1" "see the rules: $(BOX=${BOX-default} box_command net list)"
	fi
}

# Sets NET_OTHER_SOURCE and NET_OTHER_FIX for a rule that is in force, but not this scope's to remove.
net_find_other_source() {
	local rule source
	NET_OTHER_SOURCE='' NET_OTHER_FIX=''
	! has_option --global || return 0
	while IFS=$'\t' read -r _ rule _ source; do
		# The config helper speaks for the rules in files.
		[[ $rule == "$1" && $source != config ]] || continue
		if [[ $source == harness ]]; then
			NET_OTHER_SOURCE="while the harness ${1#preset:} is installed"
			NET_OTHER_FIX="to remove the harness: $(box_command config remove harnesses "${1#preset:}")"
		else
			NET_OTHER_SOURCE='for all boxes'
			NET_OTHER_FIX="to remove it there: aibox net remove $(quoted "$1") --global"
		fi
	done < <(policy_rules)
}
