# How a check of "aibox doctor" ends. Each of these prints the result and leaves the check's subshell.

use settings/kinds

# passed WHAT; failed WHAT [FIX]; unavailable WHY [FIX]
passed() {
	conclude passed "$1"
}

failed() {
	conclude failed "$@"
}

unavailable() {
	conclude unavailable "$@"
}

conclude() {
	printf '%s\0' "$1" "$2" "${3-}"
	exit 0
}

# breached WHAT: a failure that no setting explains.
breached() {
	failed "$1" "stop the agent and run: $(box_command restart); if it fails again, report it as SECURITY.md says"
}

# unproved WHY: the probe could not be made, which must not pass for a refusal.
unproved() {
	failed "not proved, since $1" "see: $(box_command logs); or: $(box_command restart)"
}

# listed WORD...: with commas between.
listed() {
	local text
	printf -v text '%s, ' "$@"
	printf '%s' "${text%, }"
}

require_helpers() {
	[[ -x $AIBOX_BIN/aibox-$1 ]] || unavailable 'the helpers are not built' 'aibox setup helpers'
}

require_doors() {
	box_gets door-sockets || unavailable 'this box has no way out at all'
}
