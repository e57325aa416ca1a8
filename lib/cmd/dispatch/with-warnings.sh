# "--json=with-warnings": a command's JSON and its warnings in one object, as the console gets them. Plain --json cannot
# have them, since many answers are arrays.

# dispatch_with_warnings COMMAND...: a command that fails with no answer gives null, and keeps its status.
dispatch_with_warnings() {
	local status answer said
	[[ " $* " != *' --follow '* ]] || usage_error '--json=with-warnings prints one answer at the end, so it does not go with --follow'
	said=$(mktemp)
	ui_drop_colours
	attempt_capture status answer "$@" 2>"$said"
	cat -- "$said" >&2
	printf '{"answer":%s,"warnings":%s}\n' "${answer:-null}" "$(helper web warnings <"$said")"
	rm -f -- "$said"
	return "$status"
}
