# shellcheck disable=SC2034 # lib/job/run.sh reads the variables.
# Whether this machine can run a job, and with which settings. Its own bound the job's.

use base/records settings/harness settings/read image/store keys/payer task/payer job/folder

# The settings of the job's boxes as JSON, and for each "HARNESS MODEL" who pays.
JOB_SETTINGS=
declare -gA JOB_PAYERS=()

# Makes the box whose settings, keys' caps and ledger apply to jobs the current one, and loads its settings.
job_choose_box() {
	box_paths jobs
	[[ -f $BOX_CONFIG ]] || box_paths default
	[[ -f $BOX_CONFIG ]] || die 'aibox is not set up here' 'set it up: aibox setup'
	config_load
}

# job_require_readable JOB_FILE
job_require_readable() {
	if [[ $(job_jq '.version == 1 and is_whole_job' "$1" 2>/dev/null) == true ]]; then return 0; fi
	if record_is_newer "$1"; then die 'this aibox is too old to read the job' 'update it: aibox update scripts'; fi
	die "$(record_fault "$1")" 'send the job again'
}

# job_bound_settings JOB_FILE: sets JOB_SETTINGS. The job's values are first read as any settings are, so that a rule is
# judged in the form that the proxy gets.
job_bound_settings() {
	local asked machine bounded
	asked=$(config_helper json <(job_jq '.settings | asked_settings' "$1") '')
	machine=$(config_json)
	bounded=$(job_jq '. as $machine | input | bounded_by($machine) | (.settings | tojson), .lacks[:50][]' -r <<<"$machine$asked")
	JOB_SETTINGS=${bounded%%$'\n'*}
	[[ $bounded != *$'\n'* ]] || warn "under the settings of box '$BOX' there, the job goes without:" "${bounded#*$'\n'}" \
		"to give it more, run there: $(box_command config edit)"
}

job_refuse_local_model() {
	task_model_is_local "$1" || return 0
	die "the model '$1' needs a port of the host, and a job gets none" 'on that machine, name its server as a provider: aibox key --help'
}

# job_admit JOB_FILE [INDEX]: dies unless all its tasks, or that one, can run here. Leaves the machine's box current.
job_admit() {
	local harness model tokens
	job_require_readable "$1"
	job_choose_box
	image_require "${CONFIG[distro]}"
	while IFS= read -rd '' harness && IFS= read -rd '' model && IFS= read -rd '' tokens; do
		{ harness_is_agent "$harness" && harness_is_wanted "$harness"; } ||
			die "box '$BOX', under which jobs run, lacks the harness $harness" "add it: $(box_command config add harnesses "$harness")"
		job_refuse_local_model "$model"
		task_check_payer "$harness" "$model" "$tokens"
		JOB_PAYERS["$harness $model"]=$PAYER
	done < <(jq -j --argjson index "${2:-null}" '.limits.tokens as $tokens | [if $index then .tasks[$index] else .tasks[] end | [.harness, .model, $tokens]]
		| unique[][] | (. // "" | tostring), "\u0000"' "$1")
	job_bound_settings "$1"
}
