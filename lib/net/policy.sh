# shellcheck shell=bash
# A box's network rules, gathered from its settings, its harnesses and the rules with a time limit.
# helpers/proxy/policy.h describes what the proxy is given. All need config_load.

use settings/boxes settings/read net/presets net/timed-rules

# One "KIND RULE EXPIRY SOURCE" line for each rule, with tabs between. KIND is allow or private.
policy_rules() {
	local rules rule harnesses harness
	config_list rules allow
	((${#rules[@]} == 0)) || printf 'allow\t%s\t0\tconfig\n' "${rules[@]}"
	config_list rules allow-private
	((${#rules[@]} == 0)) || printf 'private\t%s\t0\tconfig\n' "${rules[@]}"
	config_list harnesses harnesses
	for harness in "${harnesses[@]}"; do
		[[ ! -f $AIBOX_ROOT/services/$harness/hosts ]] || printf 'allow\tpreset:%s\t0\tharness\n' "$harness"
	done
	timed_rules "$DATA_DIR" global
	timed_rules "$BOX_DATA" box
}

# policy_expand KIND RULE EXPIRY: the proxy's lines for one rule.
policy_expand() {
	local kind=$1 hosts host
	if [[ $2 != preset:* ]]; then
		printf '%s\t%s\t%s\t-\n' "$@"
		return
	fi
	if preset_is_mirror "${2#preset:}"; then
		while read -r kind host; do printf '%s\t%s\t%s\t%s\n' "$kind" "$host" "$3" "$2"; done < <(preset_mirrors "${2#preset:}")
		return
	fi
	preset_hosts hosts "${2#preset:}"
	for host in "${hosts[@]}"; do printf '%s\t%s\t%s\t%s\n' "$kind" "$host" "$3" "$2"; done
}

policy_print() {
	local rules rule brokered host
	use keys/store settings/company-proxy
	upstream_load
	rules=$(policy_rules) && brokered=$(keys_brokered_hosts) || return
	printf 'aibox-policy 1\nnetwork\t%s\n' "${CONFIG[network]}"
	[[ $BOX == default ]] || printf 'command\taibox -b %s\n' "$BOX"
	while IFS=$'\t' read -r -a rule; do
		((${#rule[@]} == 0)) || policy_expand "${rule[@]:0:3}"
	done <<<"$rules"
	for host in $brokered; do printf 'brokered\t%s\n' "$host"; done
	if [[ -n $UPSTREAM_PROXY ]]; then
		printf 'upstream\t%s\ndirect\t%s\n' "${UPSTREAM_PROXY//[[:cntrl:]]/}" "${UPSTREAM_NO_PROXY//[[:space:]]/,}"
	fi
	printf 'end\n'
}

# policy_has_preset NAME
policy_has_preset() {
	[[ $(policy_rules) == *$'\tpreset:'"$1"$'\t0\t'* ]]
}

# policy_suggestions FOLDER|none: "PRESET FILE" lines for the presets that it calls for and the box lacks.
policy_suggestions() {
	local preset file
	[[ $1 != none ]] || return 0
	while IFS=$'\t' read -r preset file; do
		policy_has_preset "$preset" || printf '%s\t%s\n' "$preset" "$file"
	done < <(presets_for_folder "$1")
}

# The questions for a new box. The caller applies the change, if the box runs.
net_offer_presets() {
	local rows row preset warning harmless=() reasons='' ways_out=()
	[[ ${CONFIG[network]} == allowlist ]] || return 0
	mapfile -t rows < <(policy_suggestions "${CONFIG[share]}")
	for row in "${rows[@]}"; do
		preset=${row%%$'\t'*}
		warning=$(preset_warning "$preset")
		if [[ -n $warning ]]; then
			ways_out+=("$row")
		else
			harmless+=("preset:$preset")
			reasons+="${reasons:+, }$preset (for ${row#*$'\t'})"
		fi
	done
	((${#harmless[@]} == 0)) || net_offer "Let the box reach $reasons?" yes "${harmless[@]}"
	for row in "${ways_out[@]}"; do net_offer_way_out "${row%%$'\t'*}" "for ${row#*$'\t'}"; done
}

# net_offer QUESTION yes|no RULE...: the second argument is what Enter means.
net_offer() {
	if confirm "$1" "$2"; then
		config_change "$BOX_CONFIG" add allow "${@:3}"
		config_load
	else
		note "To allow it later: $(box_command net allow "${@:3}")"
	fi
}

# net_offer_way_out PRESET PURPOSE: only a typed yes allows it, since --yes was given before the warning was read.
net_offer_way_out() {
	preset_warn "preset:$1"
	if $ASSUME_YES; then
		note "It was left out. To allow it ($2): $(box_command net allow "preset:$1")"
	else
		net_offer "Let the box reach $1 ($2) all the same?" no "preset:$1"
	fi
}
