# What home is told of a job folder. This runs on the machine for ssh, and at home for Slurm, whose nodes write the folder.

use fork/record task/record job/folder

JOB_RECORD_BYTES=$((4 << 20))
JOB_QUIET_SECONDS=10

# By task: its record as last read, its state, and the descriptor and unfinished line of its progress.
declare -gA JOB_RECORDS=() JOB_STATES=() JOB_PROGRESS=() JOB_PARTIAL_LINES=()

# job_report_states ID...: of those whose record has changed.
job_report_states() {
	local id text state node changed=()
	for id; do
		job_is_plain "$JOB_FOLDER/$id/result.json" || continue
		text=
		{ IFS= read -r -N "$JOB_RECORD_BYTES" text <"$JOB_FOLDER/$id/result.json"; } 2>/dev/null || true
		[[ -z $text || $text == "${JOB_RECORDS[$id]-}" ]] || changed+=("$id" "$text") JOB_RECORDS[$id]=$text
	done
	((${#changed[@]})) || return 0
	while read -r id state node; do
		# shellcheck disable=SC2034 # Read by lib/job/slurm.sh.
		JOB_STATES[$id]=$state
		echo "state $id $state $node"
	done < <(printf '%s\0' "${changed[@]}" | job_jq '(. / "\u0000") as $words | range(0; $words | length - 1; 2) | $words[.] as $id
		| try ($words[. + 1] | fromjson | select(.state | is_text("[a-z-]+")) | "\($id) \(.state) \(.host.node | node_name // "")")' -Rsr)
}

# job_report_progress ID SENT_BYTES
job_report_progress() {
	local log=${JOB_PROGRESS[$1]-} line
	if [[ -z $log ]]; then
		job_is_plain "$JOB_FOLDER/$1/progress.log" && { exec {log}<"$JOB_FOLDER/$1/progress.log"; } 2>/dev/null || return 0
		JOB_PROGRESS[$1]=$log
		(($2 == 0)) || head -c "$2" <&"$log" >/dev/null
	fi
	while IFS= read -r -u "$log" -n "$JOB_RECORD_BYTES" line; do
		printf 'says %s %s\n' "$1" "${JOB_PARTIAL_LINES[$1]-}$line"
		JOB_PARTIAL_LINES[$1]=
	done
	line=${JOB_PARTIAL_LINES[$1]-}$line
	JOB_PARTIAL_LINES[$1]=${line:0:JOB_RECORD_BYTES}
}

job_report_end() {
	local log=${JOB_PROGRESS[$1]-}
	[[ -z $log ]] || exec {log}<&-
	unset "JOB_RECORDS[$1]"
	echo "ended $1"
}

# job_watch LOOK HAS_ENDED: stdin has "ID INDEX SENT_BYTES" for each task to report on. Prints these lines until all have ended:
#
#   state ID STATE [NODE]     says ID LINE     waits ID REASON     ended ID
#
# An empty line follows the first look, and then comes now and then, so that a lost reader is noticed. LOOK runs before
# each look, and HAS_ENDED with a task's ID and index.
job_watch() {
	local id index sent ids=() left ended spoke=-$JOB_QUIET_SECONDS
	local -A indexes=() sizes=()
	while read -r id index sent; do
		[[ $id =~ $FORK_ID_FORM && "$index $sent" =~ ^[0-9]{1,9}\ [0-9]{1,15}$ ]] || usage_error "expected 'ID INDEX BYTES' on each line of stdin"
		ids+=("$id") indexes[$id]=$index sizes[$id]=$sent
	done
	while ((${#ids[@]})); do
		"$1"
		job_report_states "${ids[@]}"
		left=()
		for id in "${ids[@]}"; do
			ended=true
			"$2" "$id" "${indexes[$id]}" || ended=false left+=("$id")
			job_report_progress "$id" "${sizes[$id]}"
			if $ended; then job_report_end "$id"; fi
		done
		ids=("${left[@]}")
		((SECONDS - spoke < JOB_QUIET_SECONDS)) || { echo && spoke=$SECONDS; }
		# A look at many tasks takes longer, so it comes less often.
		((${#ids[@]} == 0)) || pause "$(((50 + ${#ids[@]}) / 500)).$(((50 + ${#ids[@]}) % 500 / 50))"
	done
}

# job_was_cancelled_unrun ID
job_was_cancelled_unrun() {
	[[ -e $JOB_FOLDER/$1/cancelled && ! -e $JOB_FOLDER/$1/.work ]]
}

# job_has_ended_here ID: for a job that one process of this machine runs whole.
job_has_ended_here() {
	if [[ -e $JOB_FOLDER/$1/salvage ]]; then
		process_gone "$JOB_FOLDER/$1/salvager" || return 1
	elif [[ -d $JOB_FOLDER/$1 && ! -e $JOB_FOLDER/$1/result.json ]]; then
		job_was_cancelled_unrun "$1" || process_gone "$JOB_FOLDER/runner" || return 1
	fi
	! task_is_live "$JOB_FOLDER/$1/.work"
}

# job_print_record ID LOG SILENCE: for a task that has ended. SILENCE is the error of one that never started, if the log
# gives none.
job_print_record() {
	local record=$JOB_FOLDER/$1/result.json state=interrupted error=$3
	if job_is_plain "$record"; then
		head -c "$JOB_RECORD_BYTES" -- "$record" | fork_jq 'as_of(false)' 2>/dev/null || true
		return
	fi
	if [[ -e $JOB_FOLDER/$1/cancelled ]]; then
		state=cancelled error=
	elif job_is_plain "$2" && grep -aP '^aibox: (?!warning)' "$2" >/dev/null; then
		state=failed error=$(tail -c 4000 -- "$2" | tr -d '\0' | sed -n '/^aibox: warning/d; /^aibox: /,$p' | sed '1s/^aibox: //')
	fi
	fork_jq '{$state, host: {work: "none", error: ($error | or_null), stopped_by: (if $state == "cancelled" then "cancel" else null end)}}' -n \
		--arg state "$state" --arg error "$error"
}

# job_print_result ID LOG SILENCE: the record, the transcript, the network's log and the bundle, each after a line with its
# size. No name is sent, so home alone chooses where it writes.
job_print_result() {
	local record name size
	record=$(job_print_record "$@")
	printf '%s\n%s' "${#record}" "$record"
	for name in transcript.jsonl network.log result.bundle; do
		size=0
		if job_is_plain "$JOB_FOLDER/$1/$name"; then size=$(stat -c %s -- "$JOB_FOLDER/$1/$name"); fi
		echo "$size"
		((size == 0)) || head -c "$size" -- "$JOB_FOLDER/$1/$name"
	done
}

# job_print_large_files ID: as print_large_files of services/guest/clone.
job_print_large_files() {
	local sum size file
	while read -r sum size; do
		file=$JOB_FOLDER/$1/lfs/$sum
		if [[ $sum =~ ^[0-9a-f]{64}$ ]] && job_is_plain "$file" && [[ $(stat -c %s -- "$file") == "$size" ]]; then printf y && cat -- "$file"; else printf n; fi
	done
}
