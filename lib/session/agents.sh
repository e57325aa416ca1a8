# An agent's session. On a terminal it runs detached in the guest, so that it outlives the link.
# BOX_RUN/agents/ID.what describes it, ID.run names its run, and ID.pid is the attached command.

use vm/link vm/state desktop/terminal box/lifecycle session/sessions

REATTACH_LIMIT=100

agent_description() {
	printf '%s in %s' "$1" "${2//$'\n'/ }"
}

# agent_find_detached HARNESS FOLDER: prints its ID.
agent_find_detached() {
	local id
	for id in $(detached_agents); do
		[[ $(<"$BOX_RUN/agents/$id.what") == "$(agent_description "$@")" ]] && echo "$id" && return 0
	done
	return 1
}

# agent_register ID HARNESS FOLDER RUN
agent_register() {
	mkdir -p -- "$BOX_RUN/agents"
	agent_description "$2" "$3" >"$BOX_RUN/agents/$1.what"
	printf '%s\n' "$4" >"$BOX_RUN/agents/$1.run"
}

# agent_attach ID FOLDER [NOTICE COMMAND...]: until the agent ends. Sets SESSION_STATUS.
agent_attach() {
	local id=$1 folder=$2 words script losses
	shift 2
	process_record "agents/$id" $$
	terminal_allow_paste
	terminal_allow_drops
	# Ctrl-C is the agent's. One that comes just after it has ended must not keep the run from being closed.
	trap '' INT
	for ((losses = 0; losses < REATTACH_LIMIT; losses++)); do
		shell_words words /aibox/services/guest/agent-session "$AGENTS_IN_GUEST" "$id" "$@"
		session_script script "$folder" "exec $words"
		session_ssh -tt "$script" resumable
		session_lost_link "$SESSION_STATUS" || break
		[[ $(vm_state) == @(running|paused) ]] || break
		trap - INT
		note ''
		note 'The link was lost, and the agent is still running. Reattaching; Ctrl-C leaves it detached.'
		wait_until "$LINK_BOOT_SECONDS" box_link_settled || true
		box_require_up
		trap '' INT
		set --
	done
	terminal_tidy
	rm -f -- "$BOX_RUN/agents/$id".*
}
