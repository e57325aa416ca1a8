#: aibox job list
#: aibox job run JOB [INDEX]
#: aibox job remove JOB [ID...]
#:
#: See and run the tasks that other computers have sent here.
#:
#: 'aibox task --on' prepares a job folder, and has this command run it. JOB is
#: such a folder, or its ID. 'run' runs each of its tasks that has not run, or the
#: one with that number. 'remove' stops tasks and throws their work away.
#:
#: Jobs use this machine's keys, within the settings of the box 'jobs', or where
#: there is none, 'default'. The other actions are for 'aibox task --on' alone.

use base/confined base/options runtime/supervisors share/safety fork/record task/record task/spawn job/admit job/folder job/report job/run

# shellcheck disable=SC2034 # Read by action_read.
declare -gA JOB_ACTIONS=(
	[list]='- 0 0'
	[run]="- 1 2 the job's folder or ID"
	[remove]="- 1 any the job's folder or ID"
	[check]='- 0 0'
	[take]="- 1 1 the job's ID"
	[watch]="- 1 1 the job's ID"
	[cancel]="- 1 1 the job's ID"
	[result]="- 3 3 the job's ID, the task's and its number"
	[lfs]="- 2 2 the job's ID and the task's"
	[salvage]="- 2 2 the job's ID and the task's"
)

cmd_job() {
	local folder
	options_read '' "$@"
	action_read JOB_ACTIONS
	if ((${#OPERANDS[@]})); then
		if [[ ${OPERANDS[0]} =~ $FORK_ID_FORM ]]; then folder=$JOBS_DIR/${OPERANDS[0]}; else caller_path folder "${OPERANDS[0]%/}"; fi
		job_open "$folder"
	fi
	[[ $ACTION == run || ${OPERANDS[1]-00000000} =~ $FORK_ID_FORM ]] || usage_error "'${OPERANDS[1]}' is not a task's ID"
	"job_${ACTION}_command" "${OPERANDS[@]:1}"
}

job_list_command() {
	local job id state rows=()
	for job in $(job_ids); do
		job_open "$JOBS_DIR/$job"
		for id in $(job_task_ids); do
			task_paths_in_job "$JOB_FOLDER" "$id"
			state='not started'
			if fork_is_readable; then state=$(task_json .state -r); fi
			rows+=("$job"$'\t'"$id"$'\t'"$state")
		done
	done
	if ((${#rows[@]})); then printf '%s\n' $'JOB\tTASK\tSTATE' "${rows[@]}" | table; else note "There is no job in $JOBS_DIR."; fi
}

job_require_folder() {
	[[ -f $JOB_FOLDER/job.json ]] || die "there is no job in $JOB_FOLDER" 'see those that were sent here: aibox job list'
}

job_run_command() {
	[[ ${1-0} =~ ^(0|[1-9][0-9]{0,5})$ ]] || usage_error "'$1' is not a task's number"
	job_require_folder
	job_choose_box
	vet_out_of_reach "$JOB_FOLDER" 'the command'
	job_run "$@"
}

# A task that is gone already is no fault, since home asks again when it has missed the answer.
job_remove_command() {
	local id ids=("$@")
	[[ -e $JOB_FOLDER || $# == 0 ]] || return 0
	job_require_folder
	(($#)) || mapfile -t ids < <(job_task_ids)
	for id in "${ids[@]}"; do [[ $id =~ $FORK_ID_FORM ]] || usage_error "'$id' is not a task's ID"; done
	job_request cancelled "${ids[@]}"
	for id in "${ids[@]}"; do
		wait_until 900 job_task_has_stopped "$id" || die "task $id did not stop" 'try again later'
		job_remove_task "$id"
	done
	job_remove_abandoned_boxes
}

job_task_has_stopped() {
	! task_is_live "$JOB_FOLDER/$1/.work"
}

# The user's systemd ends with their last login, and a job would end with it.
job_require_linger() {
	have_user_systemd && [[ $(loginctl show-user "$EUID" --property=Linger --value 2>/dev/null) == no ]] || return 0
	die 'a job would end with the connection that sent it' 'let it outlive that: loginctl enable-linger'
}

job_check_command() {
	local file
	file=$(mktemp)
	# shellcheck disable=SC2064 # The name is local.
	trap "rm -f -- ${file@Q}" EXIT
	cat >"$file"
	job_require_linger
	job_admit "$file"
}

# job_hand_over RECORD NAME ACTION...: to services/host/job, which outlives the connection and records itself there.
job_hand_over() {
	rm -f -- "$1.pid"
	job_choose_box
	if have_user_systemd; then task_start_unit job "${@:2}"; else task_start_process job "${@:2}" >/dev/null 2>&1; fi
	# It may still start, and status 1 would tell the sender that it cannot (place_send in lib/job/place.sh).
	wait_until 120 test -s "$1.pid" || exit 255
}

# With the lock, a watcher that comes meanwhile does not take the job for lost.
job_lock() {
	[[ ${JOB_FOLDER%/*} == "$JOBS_DIR" ]] || usage_error "'job $ACTION' takes a job's ID"
	lock jobs 'the jobs'
}

# stdin is the folder, as a tar. Any failure with status 1 comes before the job can run.
job_take_command() {
	local partial=$JOBS_DIR/.partial
	job_lock
	[[ ! -e $JOB_FOLDER && ! -e $JOB_FOLDER.given-up ]] || return 0
	rm -rf -- "$partial"
	mkdir -p -- "$partial"
	if ! confined --write "$partial" /job -- tar -x --no-same-owner --no-same-permissions -C /job || [[ ! -f $partial/job.json ]]; then
		rm -rf -- "$partial"
		die 'the job did not arrive whole' "$FULL_DISK_ADVICE"
	fi
	mv -T -- "$partial" "$JOB_FOLDER"
	job_hand_over "$JOB_FOLDER/runner" "job-${JOB_FOLDER##*/}" run
}

# Home is about to hear that a missing job never came, so it must not run if it still does.
job_watch_command() {
	job_lock
	[[ -e $JOB_FOLDER ]] || install -D -m 600 /dev/null "$JOB_FOLDER.given-up"
	unlock jobs
	job_watch true job_has_ended_here
}

job_cancel_command() {
	local ids
	job_lock
	mapfile -t ids < <(cut -d ' ' -f 1 | grep -E "$FORK_ID_FORM")
	job_request cancelled "${ids[@]}"
}

job_result_command() {
	local silence='the machine stopped before the task began'
	[[ -d $JOB_FOLDER/$1 ]] || silence='the machine does not have the task: it never arrived, or was removed there'
	job_print_result "$1" "$JOB_FOLDER/run.log" "$silence"
}

job_lfs_command() {
	job_print_large_files "$1"
}

# Slurm runs this on the node, and waits for it. Over ssh it returns at once.
job_salvage_command() {
	if [[ ! ${OPERANDS[0]} =~ $FORK_ID_FORM ]]; then
		job_salvage "$1"
	elif [[ -d $JOB_FOLDER/$1 ]] && job_has_ended_here "$1"; then
		job_request salvage "$1"
		job_hand_over "$JOB_FOLDER/$1/salvager" "job-$1" salvage "${JOB_FOLDER##*/}"
	fi
}
