#: aibox setup [STEP...] [--yes] [--share DIR] [--harness A,B|none]
#:                       [--network MODE] [--memory SIZE] [--cpus N]
#: aibox setup [STEP...] --image FILE|URL --sha256 SUM
#: aibox setup --status [--json]
#: aibox setup --answers [--json]
#:
#: Set up this computer and a box, and start it.
#:
#: It asks only what it has no answer for, and does only what is not done, so it
#: can be run again at any time. A STEP runs alone; a harness's name as a STEP adds
#: that harness to the box. The answers for the first box, but for its share, are
#: also the defaults of new boxes.
#:
#:   --yes            take each default, and agree to installing packages
#:   --share DIR      the folder that the agent gets, or 'none'
#:   --harness A,B    the agents and tools to install, or 'none'
#:   --network MODE   allowlist, ask, open or none
#:   --memory SIZE    the most memory that the box takes, such as 8G
#:   --cpus N         how many CPUs it gets
#:   --image SOURCE   take an exported image, from a file or a URL, and build none
#:   --sha256 SUM     the sum that this file must have
#:   --rebuild        with the step 'image': build a new one, though there is one
#:   --sudo-stdin     read the password for sudo from standard input
#:   --status         list the steps, and whether each is done
#:   --answers        list the answers that --yes would take, and the harnesses
#:
#:   aibox setup --yes --share ~/work
#:   aibox setup codex

use base/json base/options settings/boxes settings/harness settings/harness-folders settings/read
use runtime/needs-restart vm/disk-record install/packages home/left-behind box/add-harness box/apply-settings box/lifecycle
use setup/answers setup/offers setup/questions setup/steps

cmd_setup() {
	local step steps
	options_read '--share= --harness= --network= --memory= --cpus= --image= --sha256= --yes --rebuild --sudo-stdin --status --answers --json' "$@"
	for step in "${OPERANDS[@]}"; do setup_check_step "$step"; done
	steps=" ${OPERANDS[*]} "
	if has_option --json && ! has_option --status && ! has_option --answers; then usage_error '--json goes with --status or --answers'; fi
	if has_option --rebuild && [[ $steps != *' image '* ]]; then usage_error "--rebuild goes with the step 'image'"; fi
	if [[ $steps == *' packages '* ]]; then packages_want_image_tools true; fi
	if [[ -n ${OPTIONS['--image']-}${OPTIONS['--sha256']-} ]]; then setup_check_image; fi
	box_paths "${NAMED_BOX:-default}"
	if has_option --status; then
		setup_status "${OPTIONS['--json']-false}"
		return
	fi
	if has_option --answers; then
		box_choose
		config_load
		questions_print "${OPTIONS['--json']-false}"
		return
	fi
	trap setup_stopped INT
	trap 'setup_say_how_to_type "$?"' EXIT
	if ((${#OPERANDS[@]})); then setup_named "${OPERANDS[@]}"; else setup_all; fi
}

# setup_say_how_to_type STATUS: the advice after a failure says "aibox", which a fresh clone's user does not have.
setup_say_how_to_type() {
	local line
	if (($1 == 0)) || ! interactive || aibox_on_path; then return 0; fi
	line=$(box_name_as_chosen '' && box_paths default && typed_command)
	note "Until aibox is on your PATH, type it as: ${line% }"
}

setup_check_step() {
	[[ " ${SETUP_STEPS[*]} " == *" $1 "* ]] || harness_exists "$1" || reject_word step "$1" "${SETUP_STEPS[@]}" "${HARNESSES[@]}"
}

setup_check_image() {
	use install/image-import
	[[ -n ${OPTIONS['--image']-} ]] || usage_error '--sha256 goes with --image'
	(($(options_count --rebuild --status) == 0)) || usage_error '--image goes with neither --rebuild nor --status'
	((${#OPERANDS[@]} == 0)) || [[ " ${OPERANDS[*]} " == *' image '* ]] || usage_error "--image goes with the step 'image'"
	import_read_sum _ "${OPTIONS['--sha256']-}"
	import_check_source "${OPTIONS['--image']}"
	packages_want_image_tools false
}

# The box takes the image's system, unless its settings name another.
setup_import_image() {
	local sum image
	use install/image-import
	note 'Import the base image'
	import_read_sum sum "${OPTIONS['--sha256']}"
	image=$(image_import "${OPTIONS['--image']}" "$sum")
	if [[ $image == "${CONFIG[distro]}"-* ]]; then return 0; fi
	if is_answered distro; then
		die "the image holds ${image%-*-*}, and the settings of box '$BOX' ask for ${CONFIG[distro]}" \
			"to use it: $(box_command config set distro "${image%-*-*}")"
	fi
	give_answer distro "${image%-*-*}"
}

# setup_asks [STEP...]: the box's own step does, and so does any that needs a box when nothing describes one.
setup_asks() {
	local step
	if [[ $# == 0 || " $* " == *' box '* ]]; then return 0; fi
	[[ ! -f $BOX_CONFIG ]] && ((${#ANSWERS[@]} == 0)) || return 1
	for step; do
		[[ $step == @(packages|helpers|logout|path|image) ]] || return 0
	done
	return 1
}

# setup_enter_box [STEP...]: picks the box, gathers the answers, and saves them once all have passed.
setup_enter_box() {
	local option is_new=false asks=false
	steps_complete "${SETUP_HOST_STEPS[@]}"
	box_choose
	config_load
	disk_has_record || is_new=true
	for option in share harness network memory cpus; do
		if has_option "--$option"; then give_answer "${option/harness/harnesses}" "${OPTIONS["--$option"]}"; fi
	done
	if has_option --memory; then check_host_has_memory "${OPTIONS['--memory']}"; fi
	[[ -z ${OPTIONS['--image']-} ]] || setup_import_image
	if setup_asks "$@"; then asks=true; fi
	$asks || ((${#ANSWERS[@]})) || return 0
	answers_resume
	answers_take_from_default_box
	if $asks; then
		answers_keep_draft
		ask_questions
	fi
	answers_save
	if $asks && $is_new; then offers_make; fi
	if $is_new; then offer_to_hide_secrets; fi
}

setup_all() {
	setup_enter_box
	steps_complete "${SETUP_BOX_STEPS[@]}"
	if box_is_ready; then
		# This returns at once for a sound box, and names the fault of any other.
		box_start
		(($(options_count --share --harness --network --memory --cpus) == 0)) || live_apply
	else
		note 'Start the box'
		box_start
	fi
	steps_complete "${SETUP_LAST_STEPS[@]}"
	pending_advice >&2
	left_behind_tell
	setup_welcome
}

setup_named() {
	local step entered=false
	for step; do
		if [[ " ${SETUP_HOST_STEPS[*]} " != *" $step "* ]] && ! $entered; then
			setup_enter_box "$@"
			entered=true
		fi
		if [[ $step == image && -n ${OPTIONS['--image']-} ]]; then continue; fi
		# An update builds the helpers this way, and the new version may need a new package.
		if [[ $step == helpers ]]; then steps_complete packages; fi
		if harness_exists "$step"; then
			harness_add "$step"
		else
			step_run "$step"
		fi
	done
	((${#ANSWERS[@]} == 0)) || live_apply
}

setup_welcome() {
	local harnesses harness next=()
	config_list harnesses harnesses
	for harness in "${harnesses[@]}"; do
		harness_is_agent "$harness" || continue
		next+=("$(typed_command key set "$(harness_provider "$harness")")"$'\tgive an API key, or log in when the agent asks')
		next+=("$(typed_command run "$harness")"$'\tstart the agent')
		break
	done
	next+=("$(typed_command shell)"$'\topen a shell in the box' "$(typed_command help)"$'\tlist the commands')
	note ''
	note "Box '$BOX' is running. Shared folder: ${CONFIG[share]}" "$(printf '%s\n' "${next[@]}" | table)"
}

setup_status() {
	local step state rows=() readable=false
	if step_done helpers; then
		box_choose
		config_load
		readable=true
	fi
	for step in "${SETUP_STEPS[@]}"; do
		state=todo
		if [[ " ${SETUP_HOST_STEPS[*]} " == *" $step "* ]] || $readable && step_done "$step"; then state='done'; fi
		if step_declined "$step"; then state=declined; fi
		if $1; then
			rows+=("{$(json_members step "$step" state "$state" title "$(step_title "$step")")}")
		else
			rows+=("$step"$'\t'"$state"$'\t'"$(step_title "$step")")
		fi
	done
	if $1; then (IFS=, && echo "[${rows[*]}]"); else printf '%s\n' "${rows[@]}" | table; fi
}
