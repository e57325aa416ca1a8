# Slurm, through the user's own sbatch, squeue and scancel. A job is one array, named aibox-JOB, and Slurm alone queues and
# places it. Slurm moves no files, so the nodes must see the job folder, as they must any job's output.

use settings/read share/safety share/user-env fork/record job/folder job/report

# Beyond the agent's own time: for the boot, the set-up scripts, and collecting the work.
SLURM_SPARE_MINUTES=30
SLURM_WARNING_SECONDS=300
# For QEMU and the helpers.
SLURM_SPARE_MEGABYTES=512
SLURM_LOOK_SECONDS=5

# By index, for each task that Slurm has not finished with: the array's number, and why it waits.
declare -gA SLURM_ARRAYS=() SLURM_REASONS=() SLURM_TOLD_REASONS=()
SLURM_LOOKED=

# slurm_run PROGRAM ARGUMENT...: options that the user has set for their own listings would hide jobs from ours.
slurm_run() {
	local program
	caller_find_program program "$1" || die "$1 is not installed, so this computer cannot reach Slurm" 'give the task on one that can, such as a login node'
	as_caller /usr/bin/env -u{SQUEUE,SCANCEL}_{ACCOUNT,NAMES,PARTITION,QOS,STATE,STATES,USERS,LICENSES,INTERACTIVE} "$program" "${@:2}"
}

# slurm_adapt_plan PLAN: nodes share no ledger, so each attempt gets an equal part of the tokens.
slurm_adapt_plan() {
	local folder=${CONFIG['job-folder']:-$JOBS_DIR}
	vet_out_of_reach "$folder" job-folder
	[[ $folder != *[%\\$'\n']* ]] || die "Slurm cannot write its output in $folder" 'name a folder without % or \: aibox config set --global job-folder FOLDER'
	write_file "$1" jq --arg folder "$folder" '.tasks[0].group as $group | ([.tasks[] | select($group and .group == $group)] | length) as $attempts
		| .folder = "\($folder)/\(.id)" | if .limits.tokens and $group then .limits.tokens |= ([1, . / $attempts | floor] | max) else . end' "$1"
}

# A node is known only once Slurm has chosen it, so each checks for itself before its task starts.
slurm_check() {
	slurm_run sbatch --usage >/dev/null || die 'Slurm does not work on this computer' 'see whether this does: sinfo'
}

# slurm_print_script ACTION OPERAND: OPERAND is shell, and follows the folder.
slurm_print_script() {
	cat <<-END
		#!/bin/bash
		export HOME=~ PATH=\$PATH:~/.local/bin
		fail() { echo "aibox: node \$SLURMD_NODENAME \$1" >&2 && exit 1; }
		command -v aibox >/dev/null || fail 'has no aibox; install it there, and run its ./setup.sh'
		aibox job --help &>/dev/null || fail 'has an aibox that is too old to read the job; there, run: aibox update scripts'
		exec aibox job $1 ${JOB_FOLDER@Q} $2
	END
}

# slurm_submit PARTITION JOB SBATCH_OPTION... <SCRIPT: the job gets none of the user's variables, which may hold keys. One
# that Slurm ran again after the death of a node would be paid for twice.
slurm_submit() {
	local said
	said=$(slurm_run sbatch --parsable "--job-name=aibox-$2" ${1:+"--partition=$1"} --no-requeue --export=NONE --nodes=1 --ntasks=1 \
		"--chdir=$JOB_FOLDER" "--output=$JOB_FOLDER/%a.log" "--error=$JOB_FOLDER/%a.log" --open-mode=append \
		"--signal=B:TERM@$SLURM_WARNING_SECONDS" "${@:3}" 2>&1) ||
		die 'Slurm did not take the job:' "$said" "by --timeout and the settings memory and cpus, it asked for: ${*:3}" \
			'see the partitions and nodes: sinfo --long --Node'
	[[ $said != *$'\n'* ]] || warn 'Slurm says:' "${said%$'\n'*}"
}

# slurm_size_options ARRAY SECONDS: by the loaded settings.
slurm_size_options() {
	local -n size_options=$1
	# shellcheck disable=SC2034 # The caller's array.
	size_options=("--mem=$(((CONFIG['memory'] >> 20) + SLURM_SPARE_MEGABYTES))M" "--cpus-per-task=${CONFIG[cpus]}"
		"--time=$((($2 + 59) / 60 + SLURM_SPARE_MINUTES))")
}

# slurm_send PARTITION JOB COUNT: after fork_load.
slurm_send() {
	local sizes
	slurm_size_options sizes "${FORK[seconds]}"
	# shellcheck disable=SC2016 # For the node's shell.
	slurm_submit "$1" "$2" "${sizes[@]}" "--array=0-$(($3 - 1))" < <(slurm_print_script run '"$SLURM_ARRAY_TASK_ID"')
}

# slurm_read_queue JOB
slurm_read_queue() {
	local rows index array reason
	rows=$(slurm_run squeue --noheader --all --array "--user=$EUID" "--name=aibox-$1" '--format=%K %F %r')
	SLURM_ARRAYS=() SLURM_REASONS=() SLURM_LOOKED=$SECONDS
	while read -r index array reason; do
		if [[ "$index $array" =~ ^[0-9]+\ [0-9]+$ ]]; then SLURM_ARRAYS[$index]=$array SLURM_REASONS[$index]=$reason; fi
	done <<<"$rows"
}

slurm_look() {
	[[ -d ${JOB_FOLDER%/*} ]] || die "the folder ${JOB_FOLDER%/*} is not there"
	if [[ -z $SLURM_LOOKED ]] || ((SECONDS - SLURM_LOOKED >= SLURM_LOOK_SECONDS)); then slurm_read_queue "${JOB_FOLDER##*/}"; fi
}

# slurm_has_ended ID INDEX: also says why a task waits, unless that is only for its turn.
slurm_has_ended() {
	local reason=${SLURM_REASONS[$2]-}
	if [[ $reason == @(None|Priority|Resources) ]]; then reason=; fi
	[[ $reason == "${SLURM_TOLD_REASONS[$2]-}" ]] || echo "waits $1 $reason"
	SLURM_TOLD_REASONS[$2]=$reason
	if [[ -z ${SLURM_ARRAYS[$2]-} ]] || job_was_cancelled_unrun "$1"; then return 0; fi
	[[ ! -e $JOB_FOLDER/$1/salvage ]] && ! fork_state_is_active "${JOB_STATES[$1]:-queued}"
}

# slurm_cancel JOB: stdin has "ID INDEX" lines. A task that runs stops itself, so that its work is kept.
slurm_cancel() {
	local id index ids=() waiting=()
	slurm_read_queue "$1"
	while read -r id index _; do
		ids+=("$id")
		[[ -z ${SLURM_ARRAYS[$index]-} ]] || waiting+=("${SLURM_ARRAYS[$index]}_$index")
	done
	job_request cancelled "${ids[@]}"
	((${#waiting[@]} == 0)) || slurm_run scancel --quiet --state=PENDING "${waiting[@]}"
}

# slurm_salvage PARTITION JOB ID: after fork_load and config_load. The disk is on the node that ran the task.
slurm_salvage() {
	local sizes
	[[ ${FORK[work]} == disk && -n ${FORK[node]} ]] || return 0
	job_request salvage "$3"
	slurm_size_options sizes 0
	slurm_submit "$1" "$2" "${sizes[@]}" "--array=${FORK[job_index]}" "--nodelist=${FORK[node]}" < <(slurm_print_script salvage "$3")
}

# slurm_ask PARTITION ACTION JOB [WORD...]
slurm_ask() {
	case $2 in
	watch) job_watch slurm_look slurm_has_ended ;;
	cancel) slurm_cancel "$3" ;;
	result)
		# Opening a folder has an NFS client ask the server what is in it now.
		{ : <"$JOB_FOLDER/$4"; } 2>/dev/null || true
		job_print_result "$4" "$JOB_FOLDER/$5.log" "Slurm ended it before it started. It was cancelled there, its node died, or its node does not see ${JOB_FOLDER%/*} (the setting job-folder)"
		;;
	lfs) job_print_large_files "$4" ;;
	salvage) slurm_salvage "$1" "$3" "$4" ;;
	remove) job_remove_task "$4" ;;
	esac
}
