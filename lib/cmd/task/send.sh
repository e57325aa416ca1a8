# "aibox task --on": making a job of the tasks, and sending it.

use base/options fork/give fork/record task/plan task/record job/admit job/folder job/pack job/place job/sent
use cmd/task/follow cmd/task/planning cmd/task/request

task_check_place() {
	local model
	place_choose "${TASK_REQUEST[on]}"
	for model in "${TASK_MODELS[@]}"; do job_refuse_local_model "$model"; done
}

# task_send COMMIT WORDS: after the plan is written. WORDS say what starts.
task_send() {
	local plan=$FORK_WORK/plan job status
	job=$(jq -r .id "$plan")
	place_adapt_plan "$plan"
	job_add_settings "$plan"
	place_check "$plan"
	task_write_prompts "$TASKS_DIR" prompt.txt
	fork_prepare task "$1" "${OPTIONS['--history']-false}" "${OPTIONS['--dirty']-false}" plan_write_records "$plan"
	fork_load
	trap 'rm -rf -- "$JOB_FOLDER"; task_take_back' EXIT
	job_open "${FORK[job_folder]:-$FORK_WORK/job}"
	job_pack "$plan" "${TASK_IDS[@]}"
	task_write_prompts "$JOB_FOLDER" prompt
	note "$2, on ${TASK_REQUEST[on]}. A key or a subscription of that machine pays."
	# From here on the job may be running, so only the machine's own word takes the tasks back.
	sent_begin "$job" "${OPTIONS['--detach']-false}" "${TASK_IDS[@]}"
	trap - EXIT
	task_catch_interrupt "${TASK_IDS[@]}"
	attempt status place_send "$job" "${#TASK_IDS[@]}"
	if ((status == 1)); then
		rm -rf -- "$JOB_FOLDER" "${SENT_DIR:?}/$job"
		task_take_back
		exit 1
	fi
	((status == 0)) || warn "it is not known whether ${TASK_REQUEST[on]} got the job, so it is not sent again" 'this will tell: aibox tasks list'
	rm -rf -- "$FORK_WORK"/{job,plan,prompt}
	sent_start_watcher "$job"
	printf '%s\n' "${TASK_IDS[@]/#/$TASKS_DIR/}"
	task_see_through 0 "${TASK_IDS[@]}"
}
