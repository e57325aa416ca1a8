# Removing tasks, but never unfetched work without asking.

use base/records fork/box fork/record task/record task/spawn

# Whether removing the current task would lose the only copy of some work. Of a damaged record, nobody can say.
task_holds_work() {
	task_was_made || return 1
	fork_is_readable || return 0
	fork_load
	case ${FORK[work]} in
	none) return 1 ;;
	bundle) [[ -z ${FORK[fetched]} ]] ;;
	*) [[ -n ${FORK[on]} ]] || fork_has_disk ;;
	esac
}

# Why the current task has the only copy of its work, as the end of a sentence about that work.
task_why_held() {
	if [[ ${FORK[work]} == refused ]]; then
		echo "was refused by the host's checks, and is only on its disk${FORK[on]:+ on ${FORK[on]}}"
	else
		echo 'was not fetched'
	fi
}

task_remove() {
	fork_remove_box "${FORK[box]-}"
	# The record goes last, since files without one count as a task whose record was lost.
	find "$FORK_DIR" -mindepth 1 -maxdepth 1 ! -name result.json -exec rm -rf -- {} +
	rm -rf -- "$FORK_DIR" "$STATE_DIR/locks/$FORK_BOX"
	note "Task $FORK_ID is removed."
}

# task_clean ID NAMED
task_clean() (
	local fault
	task_paths "$1"
	lock "task-$1" "task $1"
	task_contact_fault fault
	if $2 && [[ -n $fault ]]; then
		note "Task $1 may still be running, but its machine cannot be reached:" "$fault"
		confirm 'Give it up, with any work? It is not stopped there.' || die 'nothing was changed' "to have it stopped: aibox tasks cancel $1"
		task_remove
	elif task_is_live; then
		if $2; then die "task $1 has not ended" "stop it first: aibox tasks cancel $1"; fi
	elif ! task_holds_work; then
		task_remove
	elif ! fork_is_readable; then
		warn "$(record_fault "$FORK_DIR/result.json"), so task $1 may hold work that was not fetched"
		$2 || { note "It is kept. To throw it away: aibox tasks clean $1" && return; }
		confirm 'Throw it away?' || die 'nothing was changed'
		task_remove
	elif $2; then
		confirm "The work of task $1 $(task_why_held). Throw it away?" || die 'nothing was changed' "to keep it: aibox tasks fetch $1"
		task_remove
	else
		note "Task $1 is kept, since its work $(task_why_held). Fetch it, or: aibox tasks clean $1"
	fi
)

# task_choose_all ARRAY: every task, or with -b those of that box.
task_choose_all() {
	# A command that is making a task records its process before it releases this lock, so the new task is not taken for
	# an abandoned one.
	lock tasks 'the tasks'
	mapfile -t "$1" < <(if [[ -n $NAMED_BOX ]]; then task_query_all "$NAMED_BOX" '.[].id'; else task_ids; fi)
	unlock tasks
}
