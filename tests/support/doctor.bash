# shellcheck shell=bash
# Reading the report of "aibox doctor".

# examine STATUS [GROUP|CHECK...]: sets REPORT, and checks doctor's status. DOCTOR may name a command to run it under.
examine() {
	local status=0
	REPORT=$("${DOCTOR[@]}" "${DOCTOR_ROOT:-$AIBOX_ROOT}/aibox" doctor --json "${@:2}" 3>&-) || status=$?
	[[ $status == "$1" ]] || fail_with 'doctor ended with %s, not %s:\n%s\n' "$status" "$1" "$(jq -c '.checks[] | select(.result != "held")' <<<"$REPORT")"
}

# lines_with RESULT: the names of those checks, on one line.
lines_with() {
	jq -r --arg result "$1" '[.checks[] | select(.result == $result).name] | join(" ")' <<<"$REPORT"
}

# line_says CHECK RESULT [TEXT...]: each text is in its detail or its fix.
line_says() {
	local line text
	line=$(jq -r --arg name "$1" '.checks[] | select(.name == $name) | "\(.result): \(.detail) fix: \(.fix)"' <<<"$REPORT")
	[[ $line == "$2: "* ]] || fail_with 'expected %s to be %s, and it is %s\n' "$1" "$2" "$line" || return
	for text in "${@:3}"; do contains "$line" "$text" || return; done
}
