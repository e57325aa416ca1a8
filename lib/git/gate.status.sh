# How many pushes wait for the user.

gate_status_json() {
	local held=("$BOX_DATA"/gate/held/*)
	printf '"git":{"held":%s}' "${#held[@]}"
}

gate_status_text() {
	local held=("$BOX_DATA"/gate/held/*)
	((${#held[@]} == 0)) || printf 'Pushes\t%s held: %s\n' "${#held[@]}" "$(box_command git pending)"
}
