# A job folder: all that a machine needs to run some tasks, and then their results. It has no key.
#
#   job.json      the plan (lib/task/plan.sh), and as "settings" what the tasks' boxes ask for
#   given/        what each guest is given (lib/fork/confined-git.sh)
#   .git/         with --history, a repository of those objects, against which the machine checks a result
#   clone         as BOX_DATA/clone (lib/settings/workspaces.sh)
#   setup/        the set-up scripts
#   ID/prompt     for each task. The machine makes ID/ that task's folder (lib/task/record.sh)
#   ID/.work      whoever makes this folder runs the task, so it never runs twice
#   ID/cancelled, ID/salvage
#                 requests from home. They are folders, since making one writes through no symlink
#   run.log, or from Slurm INDEX.log
#                 why a task did not start

use fork/record

# shellcheck disable=SC2034 # Read by the other libraries.
JOBS_DIR=$DATA_DIR/jobs
JOB_FOLDER=

# job_open FOLDER: makes it the current job. It need not exist.
job_open() {
	JOB_FOLDER=$1
}

# job_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/job/job.jq and lib/fork/fork.jq.
job_jq() {
	jq -L "$AIBOX_ROOT/lib/job" -L "$AIBOX_ROOT/lib/fork" "include \"fork\"; include \"job\"; $1" "${@:2}"
}

# job_is_plain FILE: in a folder that another machine can write, a symlink or a pipe is not opened.
job_is_plain() {
	[[ -f $1 && ! -L $1 && ! -L ${1%/*} ]]
}

# The jobs that this machine has taken over ssh, one a line.
job_ids() {
	print_file_names "$FORK_ID_FORM" "$JOBS_DIR"/*
}

# The tasks of the current job that have not been removed, one a line.
job_task_ids() {
	print_file_names "$FORK_ID_FORM" "$JOB_FOLDER"/*
}

# job_request cancelled|salvage ID...
job_request() {
	local id folders=()
	for id in "${@:2}"; do
		if [[ -d $JOB_FOLDER/$id && ! -L $JOB_FOLDER/$id ]]; then folders+=("$JOB_FOLDER/$id/$1"); fi
	done
	((${#folders[@]} == 0)) || mkdir -p -- "${folders[@]}"
}

# job_remove_task ID: the job goes with its last task.
job_remove_task() {
	local left
	rm -rf -- "${JOB_FOLDER:?}/$1"
	left=("$JOB_FOLDER"/*/prompt)
	((${#left[@]})) || rm -rf -- "$JOB_FOLDER"
}
