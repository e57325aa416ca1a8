# Asking a fork's guest to do a step, and keeping what it says when the step fails. Needs fork_load, in the fork's box.

use settings/workspaces vm/link fork/record

# shellcheck disable=SC2034 # Read by the callers.
FORK_TRANSFER_SECONDS=900 FORK_ANSWER_SECONDS=60

# fork_guest SECONDS SCRIPT ACTION [ARGUMENT...]: SCRIPT is "clone" or "task-session" of services/guest.
fork_guest() {
	local words folder
	# A task of version 0.1.0 has its clone in the guest's home, from where the scripts start.
	clone_read _ folder || folder=task-$FORK_ID
	shell_words words "/aibox/services/guest/$2" "$FORK_ID" "$folder" "$FORK_BRANCH" "${FORK[base]}" "${@:3}"
	link_run "$1" ". /run/aibox/enter.sh; exec setarch -R $words"
}

# Keeps the start of what a guest says on stderr, and takes the rest so that it does not block.
fork_keep_complaint() {
	head -c 2000 | tr -d '\0' >"$FORK_WORK/complaint"
	cat >/dev/null
}

# The guest may lie about why it failed, so its reason is recorded under "guest", apart from the host's facts.
fork_record_complaint() {
	fork_update '.guest.error = ($said | or_null)' --rawfile said "$FORK_WORK/complaint"
}

# fork_fail_with_complaint CAUSE [NEXT COMMAND...]
fork_fail_with_complaint() {
	local said
	said=$(<"$FORK_WORK/complaint")
	die "$1" ${said:+"it says: $said"} "${@:2}"
}
