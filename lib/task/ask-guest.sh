# Asking a task's guest to do a step, and keeping what it says when the step fails.

use vm/link task/record

# shellcheck disable=SC2034 # Read by the callers.
TASK_TRANSFER_SECONDS=900 TASK_ANSWER_SECONDS=60

# task_guest SECONDS ACTION [ARGUMENT...]: services/guest/task-session.
task_guest() {
	local words
	shell_words words /aibox/services/guest/task-session "$TASK_ID" "${TASK[base]}" "${@:2}"
	link_run "$1" ". /run/aibox/enter.sh; exec $words"
}

# Keeps the start of what a guest says on stderr, and takes the rest so that it does not block.
task_keep_complaint() {
	head -c 2000 | tr -d '\0' >"$TASK_WORK/complaint"
	cat >/dev/null
}

# The guest may lie about why it failed, so its reason is recorded under "guest", apart from the host's facts.
task_record_complaint() {
	task_update '.guest.error = (($said | select(. != "")) // null)' --rawfile said "$TASK_WORK/complaint"
}
