# The questions that a new box gets: one about all that its project seems to need, and one about its secrets.

use settings/harness settings/read share/hide share/secrets net/policy net/presets home/mcp box/change-settings

# The folder in which each kind of project keeps its dependencies, by the preset that it calls for.
declare -gA DEPENDENCY_FOLDERS=([npm]=node_modules [pypi]=.venv [cargo]=target)

# For each offer: what it is in words, and its key with the values to add.
declare -ga OFFER_LINES=()
declare -gA OFFER_VALUES=()

# offer_add KEY LINE VALUE...
offer_add() {
	(($# > 2)) || return 0
	OFFER_LINES+=("- $2")
	OFFER_VALUES[$1]=${*:3}
}

# A preset where anyone can receive data is only named, so that one Enter, or --yes, never opens a way out.
offer_presets() {
	local preset file warning harmless=() reasons=''
	[[ ${CONFIG[network]} == @(allowlist|ask) ]] || return 0
	while IFS=$'\t' read -r preset file; do
		warning=$(preset_warning "$preset")
		if [[ -n $warning ]]; then
			note "This project has $file, and may need preset:$preset. It is left out:" "$warning" \
				"to allow it: $(box_command net allow "preset:$preset")"
		else
			harmless+=("preset:$preset") reasons+="${reasons:+, }$preset (for $file)"
		fi
	done < <(policy_suggestions "${CONFIG[share]}")
	offer_add allow "reach $reasons" "${harmless[@]}"
}

offer_guest_only() {
	local preset present folders=()
	config_list present guest-only
	[[ ${CONFIG[share]} != none && ${#present[@]} == 0 ]] || return 0
	while read -r preset _; do
		[[ -z ${DEPENDENCY_FOLDERS[$preset]-} ]] || folders+=("${DEPENDENCY_FOLDERS[$preset]}")
	done < <(presets_for_folder "${CONFIG[share]}")
	offer_add guest-only "keep a separate ${folders[*]} on the box's disk, which is much quicker; yours is then not shared" "${folders[@]}"
}

offer_mcp_servers() {
	local names
	harness_is_wanted claude || return 0
	mapfile -t names < <(mcp_print_offers)
	offer_add claude.mcp "run its own copies of your MCP servers, without their variables and headers: ${names[*]}" "${names[@]}"
}

# Asked apart from the rest, so that a "no" to that does not also show the secrets. A script with --yes hides them too.
offer_to_hide_secrets() {
	local paths names
	secrets_find paths names
	if ((${#names[@]} > 0)); then
		note "These files seem to hold secrets, and an agent in box '$BOX' could read them:" "${paths[@]}"
		if confirm "Hide every file named ${names[*]} from the box?" yes; then
			config_change "$BOX_CONFIG" add hide "$(hide_as_list "${names[@]}")"
			config_load
			note "They are hidden. To show one again: $(box_command hide remove NAME)"
			hide_warn_of_tracked "${names[@]}"
		else
			note "To hide them later: $(secrets_hide_command "${names[@]}")"
		fi
	fi
	secrets_mark_told
}

# offers_make [--for-agent]: the caller applies the change, if the box runs. A script that makes a box with --yes may
# count on the host's dependency folders, and has asked for no program, so it gets only presets.
offers_make() {
	local key values later=()
	offer_presets
	if [[ ${1-} == --for-agent ]] || ! $ASSUME_YES; then offer_guest_only; fi
	$ASSUME_YES || offer_mcp_servers
	((${#OFFER_LINES[@]})) || return 0
	note "For this project, box '$BOX' can:" "${OFFER_LINES[@]}"
	if confirm 'Set it up that way?' yes; then
		for key in "${!OFFER_VALUES[@]}"; do
			read -ra values <<<"${OFFER_VALUES[$key]}"
			config_change "$BOX_CONFIG" add "$key" "${values[@]}"
		done
		config_load
		return
	fi
	for key in "${!OFFER_VALUES[@]}"; do
		if [[ $key == allow ]]; then
			later+=("$(box_command net allow "${OFFER_VALUES[$key]}")")
		else
			later+=("$(box_command config add "$key" "${OFFER_VALUES[$key]// /,}")")
		fi
	done
	note 'To have any of it later:' "${later[@]}"
}
