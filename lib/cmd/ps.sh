#: aibox ps [--json]
#:
#: Show what every agent is doing.
#:
#: It lists the agents of every box, every workspace, and each task until that is
#: fetched or cleaned; with -b or -w, only those. An agent is working, waiting for
#: you, or has finished its turn. That state and the branch are what its box says,
#: and 'unknown' means that it says nothing. The tokens are those that an API key
#: paid for, as the host counted them.
#:
#: When an agent finishes or waits, a desktop notification says so. To send that
#: elsewhere too, name a program of yours:
#:
#:   aibox config set --global notify-command ~/bin/tell-my-phone

use base/options settings/boxes settings/kinds settings/workspaces cmd/ps/agents cmd/ps/tasks

cmd_ps() {
	local box boxes=() rows=''
	options_read --json "$@"
	operands_at_most 0
	ps_choose_boxes boxes
	# One box's fault must not hide the others.
	for box in "${boxes[@]}"; do ps_add_rows rows "box '$box'" ps_print_box "$box"; done
	[[ -n $NAMED_WORKSPACE ]] || ps_add_rows rows 'the tasks' ps_print_tasks "$NAMED_BOX"
	if has_option --json; then
		ps_jq in_order -c <<<"$rows"
	elif [[ -n $rows ]]; then
		ps_jq 'in_order | table_rows' -r <<<"$rows" | table
	else
		note 'No agent is listed. Start one: aibox run'
	fi
}

ps_jq() {
	jq -s -L "$AIBOX_ROOT/lib/cmd/ps" "include \"ps\"; $1" "${@:2}"
}

# ps_add_rows VARIABLE WHAT COMMAND...
ps_add_rows() {
	local status printed
	attempt_capture status printed "${@:3}"
	((status == 0)) || warn "the list may lack agents of $2"
	printf -v "$1" '%s%s' "${!1}" "$printed"
}

ps_choose_boxes() {
	local -n ps_boxes=$1
	local name
	if [[ -n $NAMED_BOX$NAMED_WORKSPACE ]]; then
		box_select
		box_gets agent-claims || usage_error "box '$BOX' is a throw-away copy, and has no list of its own; leave out -b"
		ps_boxes=("$BOX")
		workspace_add_boxes_of "$1" "$BOX"
		return
	fi
	paths_warn_if_followed
	for name in $(box_names_with_data); do
		box_paths "$name"
		if box_gets agent-claims; then ps_boxes+=("$name"); fi
	done
}
