# Running a job folder on this machine. Each of its tasks is then a task like any other, on the bare image.

use settings/kinds vm/state box/lifecycle fork/box fork/record fork/result task/box task/record task/spawn
use job/admit job/folder

declare -ga JOB_STARTED=()
JOB_STOPPING=false

# A symlink could give a guest any file of this machine's.
job_require_plain_files() {
	local odd
	odd=$(find "$JOB_FOLDER"/{given,setup,clone} "$@" ! -type f ! -type d -print -quit)
	[[ -z $odd ]] || die "$odd is not a plain file, so the job is refused"
}

job_print_box_settings() {
	jq --arg harness "${FORK[harness]}" '.harnesses += [$harness] | .setup = ($ARGS.positional | sort_by(. / "/" | .[-2] | tonumber))' \
		--args "$JOB_FOLDER"/setup/*/* <<<"$JOB_SETTINGS"
}

# job_make_task INDEX: the current task's record and box. Called in the machine's box. Under Slurm each attempt has
# tokens of its own, so it is counted apart from its group.
job_make_task() {
	local data=$DATA_DIR/boxes/$FORK_BOX
	job_require_plain_files "$FORK_DIR/prompt"
	write_file "$FORK_DIR/result.json" job_jq 'if .folder then .tasks[].group = null else . end | . + {$box, $repository, on: null}
		| planned_record($index) | .host.node = ($node | node_name)' \
		--argjson index "$1" --arg box "$BOX" --arg repository "$JOB_FOLDER" --arg node "${CALLER_ENV[SLURMD_NODENAME]-}" "$JOB_FOLDER/job.json"
	fork_load
	fork_update '.payer = $payer' --arg payer "${JOB_PAYERS["${FORK[harness]} ${FORK[model]}"]}"
	cp -- "$FORK_DIR/prompt" "$FORK_WORK/prompt"
	cp -al -- "$JOB_FOLDER/given" "$FORK_WORK/"
	fork_keep_given_as_base
	[[ ! -e $data ]] || die "this machine has a box '$FORK_BOX' already"
	kind_make_job "$data" "$BOX" "$JOB_FOLDER"
	cp -- "$JOB_FOLDER/clone" "$data/"
	fork_make_box true
	box_paths "$FORK_BOX"
	task_box_charge
	write_file "$BOX_CONFIG" job_print_box_settings
	: >"$FORK_WORK/queued"
	task_spawn run
}

# job_start_task INDEX ID: does nothing if the task was run before, cancelled or removed.
job_start_task() {
	local status
	task_paths_in_job "$JOB_FOLDER" "$2"
	[[ ! -e $FORK_DIR/cancelled ]] && mkdir -- "$FORK_WORK" 2>/dev/null || return 0
	process_record "$FORK_WORK/starter" $$
	JOB_STARTED+=("$2")
	attempt status job_make_task "$1" 2>>"$FORK_DIR/progress.log"
	if ((status != 0)) && fork_is_readable; then
		fork_update '.state = "failed" | .host += {ended: now, error: $said}' --arg said "$(task_print_cause "$FORK_DIR/progress.log")"
	fi
	rm -f -- "$FORK_WORK/starter.pid"
}

job_stop_started() {
	local id
	JOB_STOPPING=true
	for id in "${JOB_STARTED[@]}"; do (task_paths_in_job "$JOB_FOLDER" "$id" && task_ask_to_stop); done
}

# job_await_started COMMAND...: until the started tasks have ended, or the command fails. One whose processes were killed may
# have left its VM running, with an agent that spends.
job_await_started() {
	local id left
	while ((${#JOB_STARTED[@]})); do
		left=()
		for id in "${JOB_STARTED[@]}"; do
			if task_is_live "$JOB_FOLDER/$id/.work"; then left+=("$id"); else attempt _ job_stop_box "job-$id"; fi
		done
		JOB_STARTED=("${left[@]}")
		"$@" || return 0
		((${#left[@]} == 0)) || pause 0.2
	done
}

job_stop_box() {
	box_paths "$1"
	vm_stop
}

job_task_is_queued() {
	[[ -e $FORK_WORK/queued ]] && task_is_live
}

# Removes the boxes whose task was given up at home. A job folder that is out of reach is no reason for that.
job_remove_abandoned_boxes() (
	local data folder
	for data in "$DATA_DIR"/boxes/job-*; do
		box_paths "${data##*/}"
		kind_read_job _ folder || continue
		if [[ -d ${folder%/*} && ! -e $folder/${BOX#job-} ]]; then attempt _ job_remove_box; fi
	done
)

job_remove_box() {
	box_delete
	rm -f -- "$STATE_DIR"/locks/*-"$BOX"
}

# job_run [INDEX]: that task, or all in their order. Each starts once the one before it has got its memory.
job_run() {
	local ids index
	(($#)) || process_record "$JOB_FOLDER/runner" $$
	job_admit "$JOB_FOLDER/job.json" "$@"
	mapfile -t ids < <(jq -r '.tasks[].id' "$JOB_FOLDER/job.json")
	trap job_stop_started TERM INT HUP
	for index in ${1:-"${!ids[@]}"}; do
		[[ -n ${ids[index]-} ]] || die "the job has no task number $index" "they are numbered from 0 to $((${#ids[@]} - 1))"
		$JOB_STOPPING || job_start_task "$index" "${ids[index]}"
		if $JOB_STOPPING; then job_stop_started && break; fi
		job_await_started job_task_is_queued
	done
	job_remove_abandoned_boxes
	job_await_started true
}

# job_salvage ID: collects the commits of a task whose disk is still here. No agent runs.
job_salvage() {
	task_paths_in_job "$JOB_FOLDER" "$1"
	trap 'rmdir -- "$FORK_DIR/salvage" 2>/dev/null || true' EXIT
	fork_load
	task_work_is_on_disk || return 0
	fork_has_disk || die "the disk of task $1 is not on this machine"
	task_spawn salvage
	JOB_STARTED=("$1")
	trap job_stop_started TERM INT HUP
	job_await_started true
}
