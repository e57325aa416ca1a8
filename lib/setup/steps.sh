# Running setup steps. Each is a part, lib/FOLDER/NAME.step.sh, with its title in a "#:" line and the hooks "done" and "run".

use base/parts base/progress

# These two come before any setting can be read.
SETUP_HOST_STEPS=(packages helpers)
SETUP_BOX_STEPS=(image box ssh-key share tunnel)
SETUP_LAST_STEPS=(harnesses logout vscode path)
SETUP_STEPS=("${SETUP_HOST_STEPS[@]}" "${SETUP_BOX_STEPS[@]}" "${SETUP_LAST_STEPS[@]}")

aibox_on_path() {
	[[ $(PATH=${CALLER_ENV[PATH]-} type -P aibox) -ef $AIBOX_ROOT/aibox ]]
}

# typed_command WORD...: as box_command, but it also works before aibox is on PATH.
typed_command() {
	local program=aibox line
	if ! aibox_on_path; then
		if [[ $CALLER_DIR == "$AIBOX_ROOT" ]]; then program=./aibox; else program=$(quoted "$AIBOX_ROOT/aibox"); fi
	fi
	line=$(box_command "$@")
	printf '%s' "$program${line#aibox}"
}

setup_stopped() {
	trap - EXIT
	progress_clear
	die 'setup was stopped' "go on where it stopped: $(typed_command setup)"
}

step_title() {
	sed -n '/^#: /{s///p;q}' "$AIBOX_ROOT"/lib/*/"$1".step.sh
}

step_done() {
	part_call step "$1" 'done'
}

step_run() {
	note "$(step_title "$1")"
	part_call step "$1" run
}

steps_complete() {
	local step
	for step; do
		if step_done "$step"; then continue; fi
		if [[ ${COMMAND-} == setup ]]; then
			step_count "$step"
		elif [[ $step == packages ]]; then
			note 'This computer lacks something that aibox needs, so that comes first.'
		fi
		step_run "$step"
	done
}

step_count() {
	local index
	for index in "${!SETUP_STEPS[@]}"; do
		if [[ ${SETUP_STEPS[index]} == "$1" ]]; then progress_step $((index + 1)) ${#SETUP_STEPS[@]}; fi
	done
}

# A "no" is an answer too, and is not asked for again unless the step is named.
step_declined() {
	[[ -e $STATE_DIR/declined/$1 ]]
}

# step_confirm STEP QUESTION
step_confirm() {
	if confirm "$2" yes; then
		rm -f -- "$STATE_DIR/declined/$1"
		return 0
	fi
	if interactive; then write_file "$STATE_DIR/declined/$1" true; fi
	note "  Left out. To do it later: $(typed_command setup "$1")"
	return 1
}
