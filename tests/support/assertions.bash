# shellcheck shell=bash
# Assertions that show what they saw.

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || fail_with 'expected to find: %s\nin: %s\n' "$2" "$1"
}

# lacks TEXT PART. On entry, $? is the status of a "$(COMMAND)" in the arguments. A crash prints nothing, and must not
# pass for absence.
lacks() {
	require_clean_end "$?" "$1" || return
	[[ $1 != *"$2"* ]] || fail_with 'did not expect: %s\nin: %s\n' "$2" "$1"
}

# equals ACTUAL EXPECTED: likewise, where nothing is expected.
equals() {
	local ended=$?
	[[ -n $2 ]] || require_clean_end "$ended" "$1" || return
	[[ $1 == "$2" ]] || fail_with 'expected: %s\n  actual: %s\n' "$2" "$1"
}

require_clean_end() {
	(($1 == 0)) || fail_with 'the command ended with status %s, so its output proves nothing: %s\n' "$@"
}

fail_with() {
	# shellcheck disable=SC2059 # The callers pass literal formats.
	printf "$@" >&2
	return 1
}
