# The questions that a new box gets about the presets that its project seems to need.

use settings/read net/policy net/presets box/change-settings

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
