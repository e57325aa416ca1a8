# The watcher of a job that was sent (lib/job/sent.sh). All that it hears is hostile.

use fork/record task/notify task/record task/transcript job/bring job/place job/sent

FOLLOW_LONGEST_PAUSE=60
# About a week. Any command that reads the tasks starts a new watcher.
FOLLOW_TRIES=10000
FOLLOW_LINE_BYTES=65536
# Two minutes, in reads of a fifth of a second. job_watch prints a line far more often.
FOLLOW_SILENT_READS=600

# By task that is still away: its index in the job, its state as recorded, and the size of its progress.
declare -gA FOLLOW_INDEXES=() FOLLOW_STATES=() FOLLOW_SIZES=()

# follow_load JOB
follow_load() {
	local id index state rows size logs=()
	FOLLOW_INDEXES=()
	# shellcheck disable=SC2016 # For jq.
	rows=$(task_query_all '' '.[] | select(.job.id == $job) | "\(.id) \(.job.index) \(.state)"' --arg job "$1")
	while read -r id index state; do
		[[ -n $id && -e $TASKS_DIR/$id/.work/away ]] || continue
		: >>"$TASKS_DIR/$id/progress.log"
		FOLLOW_INDEXES[$id]=$index FOLLOW_STATES[$id]=$state logs+=("$id/progress.log")
	done <<<"$rows"
	((${#logs[@]})) || return 0
	while IFS=' /' read -r size id _; do FOLLOW_SIZES[$id]=$size; done < <(env -C "$TASKS_DIR" stat -c '%s %n' -- "${logs[@]}")
	task_paths "${logs[0]%/*}"
	fork_load
	sent_open
}

# follow_print_tasks [MARK]: "ID INDEX BYTES" for each, or for those that have that file.
follow_print_tasks() {
	local id
	for id in "${!FOLLOW_INDEXES[@]}"; do
		if [[ -e $TASKS_DIR/$id/.work/${1:-away} ]]; then echo "$id ${FOLLOW_INDEXES[$id]} ${FOLLOW_SIZES[$id]}"; fi
	done | sort -k 2n
}

# follow_pass_on_cancels JOB
follow_pass_on_cancels() {
	local rows
	rm -f -- "$SENT_DIR/$1/cancel"
	rows=$(follow_print_tasks cancel)
	[[ -z $rows ]] || place_ask cancel "$1" <<<"$rows" >/dev/null
}

# follow_take_line LINE: one of job_watch's. A task's end is recorded only with its result.
follow_take_line() {
	local id text
	[[ $1 =~ ^([a-z]+)\ ([0-9a-f]{8})\ ?(.*)$ && -n ${FOLLOW_INDEXES[${BASH_REMATCH[2]}]-} ]] || return 0
	id=${BASH_REMATCH[2]} text=${BASH_REMATCH[3]}
	task_paths "$id"
	case ${BASH_REMATCH[1]} in
	says)
		# The machine's warning or error must not pass for ours. Its length is kept, since the log's size says where to go on.
		printable text "${text/#aibox/there}"
		(((FOLLOW_SIZES[$id] += ${#text} + 1) > TASK_PROGRESS_BYTES)) || printf '%s\n' "$text" >>"$FORK_DIR/progress.log"
		;;
	state) follow_take_state "$text" ;;
	waits) if $PLACE_IS_SLURM; then fork_update '.host.waits_for = ($reason[:200] | or_null)' --arg reason "$text"; fi ;;
	ended)
		bring_home "$id"
		unset "FOLLOW_INDEXES[$id]"
		;;
	esac
}

# follow_take_state 'STATE [NODE]': a state never goes back, so that a machine cannot keep the record being written.
follow_take_state() {
	local order='queued starting running collecting' now=${FOLLOW_STATES[$FORK_ID]}
	[[ $1 =~ ^(starting|running|collecting)\ ([A-Za-z0-9][A-Za-z0-9._-]{0,63})?$ && $order == *"$now"*" ${BASH_REMATCH[1]}"* ]] || return 0
	FOLLOW_STATES[$FORK_ID]=${BASH_REMATCH[1]}
	fork_update '.state = $state | .host += {node: ($node | or_null), started: (.host.started // (select($state != "starting") | now) // null)}' \
		--arg state "${BASH_REMATCH[1]}" --arg node "${BASH_REMATCH[2]}"
}

# follow_record_silence SENT_FOLDER: the watcher listens on, since each new try would leave one more ssh waiting at both
# ends. ssh itself notices a dead connection.
follow_record_silence() {
	touch -- "$1"/{pausing,looked}
	echo 'the machine has stopped answering' >"$1/fault"
}

# follow_once JOB: until all its tasks are home, or the machine is lost.
follow_once() {
	local sent=$SENT_DIR/$1 news part line='' status silent=0
	follow_load "$1"
	((${#FOLLOW_INDEXES[@]})) || return 0
	follow_pass_on_cancels "$1"
	exec {news}< <(place_ask watch "$1" <<<"$(follow_print_tasks)")
	while ((${#FOLLOW_INDEXES[@]})); do
		if [[ -e $sent/cancel ]]; then follow_pass_on_cancels "$1"; fi
		status=0
		IFS= read -r -t 0.2 -n "$FOLLOW_LINE_BYTES" -u "$news" part || status=$?
		line=${line:0:FOLLOW_LINE_BYTES}$part
		((status != 1)) || return 1
		((++silent != FOLLOW_SILENT_READS)) || follow_record_silence "$sent"
		((status == 0)) || continue
		silent=0
		[[ ! -e $sent/fault ]] || rm -f -- "$sent"/{fault,pausing}
		if [[ -z $line ]]; then : >"$sent/looked"; else follow_take_line "$line"; fi
		line=
	done
	if [[ -e $sent/detached ]]; then attempt _ task_notify_end; fi
}

# follow_try JOB: on failure, records why.
follow_try() {
	local sent=$SENT_DIR/$1 status
	attempt status follow_once "$1" 2> >(stdbuf -o0 head -c 1000 >"$sent/said" && cat >/dev/null)
	((status != 0)) || return 0
	wait_until 1 test -s "$sent/said" || echo 'the connection ended' >"$sent/said"
	tr -d '\0\r' <"$sent/said" | sed 's/^aibox: //' >"$sent/fault"
	return 1
}

# follow_end_if_done JOB: a fetch may have sent a task away again meanwhile.
follow_end_if_done() {
	lock sent 'the jobs that were sent'
	follow_load "$1"
	((${#FOLLOW_INDEXES[@]})) || { rm -rf -- "${SENT_DIR:?}/$1" && exit 0; }
	unlock sent
}

# follow_job JOB
follow_job() {
	local sent=$SENT_DIR/$1 try status seconds=1 began only
	exec {only}>>"$sent/lock"
	flock "$only"
	for ((try = 0; try < FOLLOW_TRIES; try++)); do
		began=$SECONDS
		attempt status follow_try "$1"
		follow_end_if_done "$1"
		((status != 0)) || continue
		((SECONDS - began < FOLLOW_LONGEST_PAUSE)) || seconds=1
		touch -- "$sent"/{pausing,looked}
		if sent_login_failed "$sent"; then pause 86400; else pause "$seconds"; fi
		rm -- "$sent/pausing"
		seconds=$((seconds * 2 < FOLLOW_LONGEST_PAUSE ? seconds * 2 : FOLLOW_LONGEST_PAUSE))
	done
}
