# Questions about harnesses, and about those that a box has.

use settings/harness-folders settings/read

harness_exists() {
	harness_has "$1" install
}

# An agent is a harness that calls a model, unlike docker or the editor.
harness_is_agent() {
	harness_has "$1" provider
}

# harness_provider NAME: the provider whose key the agent uses by default.
harness_provider() {
	harness_is_agent "$1" && printf '%s\n' "$(<"${HARNESS_FOLDER[$1]}/provider")"
}

# harness_is_wanted NAME: whether the box's settings list it. Needs config_load.
harness_is_wanted() {
	local wanted
	config_list wanted harnesses
	[[ " ${wanted[*]} " == *" $1 "* ]]
}

# harness_check_agent NAME: a usage error for any other name.
harness_check_agent() {
	local name agents=()
	if harness_is_agent "$1"; then return 0; fi
	for name in "${HARNESSES[@]}"; do
		if harness_is_agent "$name"; then agents+=("$name"); fi
	done
	reject_word agent "$1" "${agents[@]}"
}

# The box's first. Needs config_load.
harness_default_agent() {
	local harness harnesses
	config_list harnesses harnesses
	for harness in "${harnesses[@]}"; do
		harness_is_agent "$harness" && echo "$harness" && return 0
	done
	die "box '$BOX' has no agent" "name one, and it is installed: $(box_command run claude)"
}
