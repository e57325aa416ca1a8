# How commands and the idle shutdown (lib/activity/idle.sh) keep out of each other's way.
#
#   BOX_RUN/users/PID.pid   a command that needs the box. The folder is there only while the box has an idle limit
#   BOX_DATA/stopped-idle   the box was stopped for idleness, or is about to be, so a command that needs it starts it
#
# Each side writes its own file before it looks at the other's, so at least one of them sees the other.

in_use_record() {
	if [[ -d $BOX_RUN/users ]]; then process_record "users/$$" $$ 2>/dev/null || true; fi
}

# Whether a command has needed the box since the last call.
in_use_by_command() {
	local record records=("$BOX_RUN"/users/*.pid) ended=()
	for record in "${records[@]}"; do
		# An empty record is being written.
		if [[ -s $record ]] && process_gone "${record%.pid}"; then ended+=("$record"); fi
	done
	((${#ended[@]} == 0)) || rm -f -- "${ended[@]}"
	((${#records[@]}))
}

idle_has_stopped() {
	[[ -e $BOX_DATA/stopped-idle ]]
}

idle_mark_stop() {
	: >"$BOX_DATA/stopped-idle"
}

idle_forget_stop() {
	if idle_has_stopped; then rm -f -- "$BOX_DATA/stopped-idle"; fi
}
