# shellcheck shell=bash
# Going on after a failure.

# attempt VARIABLE COMMAND...: runs it in a subshell, and stores its status. Unlike "||", this leaves "set -e" on inside it.
attempt() {
	local -
	set +e
	(
		set -e
		"${@:2}"
	)
	printf -v "$1" '%d' "$?"
}
