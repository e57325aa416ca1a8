# Where a job runs: on a machine that the user's ssh reaches, or on Slurm. A failure has its reason on stderr.

use job/slurm job/ssh

# The name is the host's, or that of Slurm's partition, which may be empty.
PLACE_IS_SLURM=false PLACE_NAME=''

# place_choose WORD: the value of --on.
place_choose() {
	if [[ $1 =~ ^slurm(:([A-Za-z0-9_][A-Za-z0-9_.,-]*))?$ ]]; then
		PLACE_IS_SLURM=true PLACE_NAME=${BASH_REMATCH[2]}
	elif [[ $1 =~ ^(ssh://[A-Za-z0-9_[][][A-Za-z0-9_.@:-]*|[A-Za-z0-9_][A-Za-z0-9_.@-]*)$ ]]; then
		PLACE_IS_SLURM=false PLACE_NAME=$1
	else
		usage_error "--on takes a host as ssh does (HOST, USER@HOST or ssh://HOST:PORT), slurm, or slurm:PARTITION, not '$1'"
	fi
}

# place_adapt_plan PLAN: needs config_load.
place_adapt_plan() {
	if $PLACE_IS_SLURM; then slurm_adapt_plan "$1"; fi
}

# place_check PLAN: dies with what the place lacks, as far as that can be known before the job is sent.
place_check() {
	if $PLACE_IS_SLURM; then slurm_check; else ssh_check "$PLACE_NAME" "$1"; fi
}

# place_send JOB COUNT: the current job folder. The status is 1 only if the job is sure not to run.
place_send() {
	if $PLACE_IS_SLURM; then slurm_send "$PLACE_NAME" "$@"; else ssh_send "$PLACE_NAME" "$1"; fi
}

# place_ask ACTION JOB [WORD...]: as "aibox job ACTION" on a machine. For Slurm, the job folder must be the current one.
place_ask() {
	if $PLACE_IS_SLURM; then slurm_ask "$PLACE_NAME" "$@"; else ssh_ask "$PLACE_NAME" "$@"; fi
}
