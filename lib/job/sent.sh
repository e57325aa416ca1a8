# The jobs that this computer has sent. A watcher (services/host/job) follows each, and keeps its tasks' records and
# progress up to date, so every command reads those as it does any task's. SENT_DIR/JOB lasts until all are home:
#
#   watcher.pid   who follows it. While the job is being sent, that is the command
#   lock          the watcher holds it            place      the value of --on
#   looked        the watcher has had its first answer, or has failed to get one
#   fault         why the last try failed        pausing    the watcher only waits, and may be replaced
#   cancel        some task has a request        detached   the user wants a notice at the end

use fork/record task/record task/spawn job/folder job/place job/ssh

# How long a command waits for a new watcher's first answer, before it shows what was last known.
SENT_PATIENCE_SECONDS=3

# sent_begin JOB DETACHED ID...: marks those tasks as away, with this process as their watcher. After fork_load.
sent_begin() {
	local id marks=()
	lock sent 'the jobs that were sent'
	mkdir -p -- "$SENT_DIR/$1"
	process_stop "$SENT_DIR/$1/watcher"
	process_record "$SENT_DIR/$1/watcher" $$
	echo "${FORK[on]}" >"$SENT_DIR/$1/place"
	if $2; then : >"$SENT_DIR/$1/detached"; fi
	for id in "${@:3}"; do
		echo "$1" >"$TASKS_DIR/$id/.work/away"
		marks+=("$TASKS_DIR/$id/.work/away")
	done
	sync -- "${marks[@]}" "$SENT_DIR"
	rm -f -- "${marks[@]/%away/starter.pid}"
	unlock sent
}

# sent_start_watcher JOB: needs the lock "sent", unless this process is the job's watcher.
sent_start_watcher() {
	local sent=$SENT_DIR/$1
	rm -f -- "$sent"/{looked,fault,pausing}
	process_record "$sent/watcher" $$
	task_start_process job "job-$1" follow >/dev/null 2>&1
	wait_until 60 sent_has_new_watcher "$sent" || die "the process that follows job $1 did not start"
}

sent_has_new_watcher() {
	local pid
	[[ ! -d $1 ]] || { { read -r pid _ <"$1/watcher.pid"; } 2>/dev/null && ((pid != $$)); }
}

sent_have_looked() {
	local sent
	for sent; do [[ -e $sent/looked || ! -d $sent ]] || return 1; done
}

# sent_login_failed SENT_FOLDER
sent_login_failed() {
	local said
	task_read_job_fault said "$1"
	[[ $said == *'Permission denied ('* || $said == *'Too many authentication failures'* ]]
}

# sent_may_try_again SENT_FOLDER: many failed logins get a user banned, so after one only a person tries again. They may
# be asked for a password, and the watcher then shares their connection.
sent_may_try_again() {
	sent_login_failed "$1" || return 0
	interactive || return 1
	note "Logging in to $(<"$1/place"), which has tasks of yours."
	ssh_ask "$(<"$1/place")" list </dev/null &>/dev/null
}

# For each command that reads tasks. A watcher ends with the computer, and one that cannot reach its machine may have the
# ssh agent of an earlier login, so both get a successor.
sent_attend() {
	local sent jobs=("$SENT_DIR"/*) started=() fault
	((${#jobs[@]})) || return 0
	lock sent 'the jobs that were sent'
	for sent in "$SENT_DIR"/*; do
		[[ ${sent##*/} =~ $FORK_ID_FORM ]] || continue
		if [[ -e $sent/pausing ]] && sent_may_try_again "$sent"; then
			process_stop "$sent/watcher"
			# Its children have the lock too, and end a moment later.
			flock -w 1 "$sent/lock" true || true
		fi
		if task_job_is_followed "$sent"; then continue; fi
		sent_start_watcher "${sent##*/}"
		started+=("$sent")
	done
	unlock sent
	wait_until "$SENT_PATIENCE_SECONDS" sent_have_looked "${started[@]}" || true
	for sent in "${jobs[@]}"; do
		task_read_job_fault fault "$sent"
		if [[ -z $fault && " ${started[*]} " == *" $sent "* ]] && ! sent_have_looked "$sent"; then fault='its machine has not answered yet'; fi
		if sent_login_failed "$sent"; then fault+=$'\nto log in again, run this on a terminal: aibox tasks list'; fi
		[[ -z $fault ]] || warn "the tasks on $(cat -- "$sent/place" 2>/dev/null) are shown as they were last known:" "$fault"
	done
}

# Makes the place and the job of the loaded task the current ones.
sent_open() {
	place_choose "${FORK[on]}"
	job_open "${FORK[job_folder]}"
}

# Has the machine collect the loaded task's commits again, and the watcher bring them home. Needs config_load.
sent_salvage() {
	local said status
	sent_open
	attempt_capture status said sent_ask_aloud salvage "${FORK[job]}" "$FORK_ID"
	((status == 0)) || die "the work of task $FORK_ID is on ${FORK[on]}, which did not hand it over:" "$said" 'nothing is lost; try again later'
	mkdir -p -- "$FORK_WORK"
	rm -f -- "$FORK_WORK/cancel"
	sent_begin "${FORK[job]}" false "$FORK_ID"
	fork_update '.state = "collecting"'
	sent_start_watcher "${FORK[job]}"
}

sent_ask_aloud() {
	place_ask "$@" </dev/null 2>&1 | tr -d '\0\r' | tail -c 2000
}

# After the loaded task was removed here: so is the work that its machine still has.
sent_forget() {
	local said status
	[[ -n ${FORK[on]} ]] && task_work_is_on_disk || return 0
	sent_open
	attempt_capture status said sent_ask_aloud remove "${FORK[job]}" "$FORK_ID"
	((status == 0)) || warn "${FORK[on]} still has the files of task $FORK_ID:" "$said" "there, run: aibox job remove ${FORK[job]} $FORK_ID"
}
