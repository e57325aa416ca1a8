# shellcheck shell=bash
#: aibox setup [STEP...] [--yes] [--share DIR] [--harness A,B|none]
#:                       [--network MODE]
#: aibox setup [STEP...] --image FILE|URL --sha256 SUM
#: aibox setup --status [--json]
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
#:   --network MODE   allowlist, open or none
#:   --image SOURCE   take an exported image, from a file or a URL, and build none
#:   --sha256 SUM     the sum that this file must have
#:   --rebuild        with the step 'image': build a new one, though there is one
#:   --sudo-stdin     read the password for sudo from standard input
#:   --status         list the steps, and whether each is done
#:
#:   aibox setup --yes --share ~/work
#:   aibox setup codex

use setup/steps setup/questions box/lifecycle box/apply-settings base/json runtime/needs-restart net/policy

cmd_setup() {
	local named=() given=() status=false json=false image_source='' image_sum=''
	SETUP_REBUILD=false SETUP_SUDO_STDIN=false
	while (($#)); do
		# shellcheck disable=SC2034 # The SETUP variables are read by the steps.
		case $1 in
		--share=* | --harness=* | --network=* | --image=* | --sha256=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
		--share | --network) need_value "$@" && given+=("${1#--}" "$2") && shift ;;
		--harness) need_value "$@" && given+=(harnesses "$2") && shift ;;
		--image) need_value "$@" && image_source=$2 && shift ;;
		--sha256) need_value "$@" && image_sum=$2 && shift ;;
		-y | --yes) assume_yes ;;
		--rebuild) SETUP_REBUILD=true ;;
		--sudo-stdin) SETUP_SUDO_STDIN=true ;;
		--status) status=true ;;
		--json) json=true ;;
		-*) reject_argument "$1" ;;
		*) setup_check_step "$1" && named+=("$1") ;;
		esac
		shift
	done
	$status || ! $json || usage_error '--json goes with --status'
	! $SETUP_REBUILD || [[ " ${named[*]} " == *' image '* ]] || usage_error "--rebuild goes with the step 'image'"
	[[ " ${named[*]} " != *' packages '* ]] || IMAGE_TOOLS_WANTED=true
	[[ -z $image_source$image_sum ]] || setup_check_image
	box_paths "${NAMED_BOX:-default}"
	if $status; then
		setup_status "$json"
		return
	fi
	trap setup_stopped INT
	trap 'setup_say_how_to_type "$?"' EXIT
	if ((${#named[@]})); then setup_named "${named[@]}"; else setup_all; fi
}

# setup_say_how_to_type STATUS: the advice after a failure says "aibox", which a fresh clone's user does not have.
setup_say_how_to_type() {
	local line
	if (($1 == 0)) || ! interactive || aibox_on_path; then return 0; fi
	line=$(BOX=default NAMED_BOX='' typed_command)
	note "Until aibox is on your PATH, type it as: ${line% }"
}

setup_check_step() {
	local harnesses
	[[ " ${SETUP_STEPS[*]} " != *" $1 "* ]] && ! harness_exists "$1" || return 0
	mapfile -t harnesses < <(harness_names)
	reject_word step "$1" "${SETUP_STEPS[@]}" "${harnesses[@]}"
}

setup_check_image() {
	use install/image-import
	[[ -n $image_source ]] || usage_error '--sha256 goes with --image'
	if $SETUP_REBUILD || $status; then usage_error '--image goes with neither --rebuild nor --status'; fi
	((${#named[@]} == 0)) || [[ " ${named[*]} " == *' image '* ]] || usage_error "--image goes with the step 'image'"
	import_read_sum image_sum "$image_sum"
	import_check_source "$image_source"
	# shellcheck disable=SC2034 # Read by lib/install/packages.sh.
	IMAGE_TOOLS_WANTED=false
}

# The box takes the image's system, unless its settings name another.
setup_import_image() {
	local image
	note 'Import the base image'
	image=$(image_import "$image_source" "$image_sum")
	[[ $image != "${CONFIG[distro]}"-* ]] || return 0
	! is_answered distro || die "the image holds ${image%-*-*}, and the settings of box '$BOX' ask for ${CONFIG[distro]}" \
		"to use it: $(box_command config set distro "${image%-*-*}")"
	give_answer distro "${image%-*-*}"
}

# setup_asks [STEP...]: the box's own step does, and so does any that needs a box when nothing describes one.
setup_asks() {
	local step
	[[ $# != 0 && " $* " != *' box '* ]] || return 0
	[[ ! -f $BOX_CONFIG ]] && ((${#ANSWERS[@]} == 0)) || return 1
	for step; do
		[[ $step == @(packages|helpers|logout|path|image) ]] || return 0
	done
	return 1
}

# setup_enter_box [STEP...]: picks the box, gathers the answers, and saves them once all have passed.
setup_enter_box() {
	local index is_new=false asks=false
	steps_complete "${SETUP_HOST_STEPS[@]}"
	box_choose
	config_load
	[[ -e $BOX_DATA/disk.json ]] || is_new=true
	for ((index = 0; index < ${#given[@]}; index += 2)); do give_answer "${given[@]:index:2}"; done
	[[ -z $image_source ]] || setup_import_image
	if setup_asks "$@"; then asks=true; fi
	$asks || ((${#ANSWERS[@]})) || return 0
	answers_resume
	answers_take_from_default_box
	if $asks; then
		answers_keep_draft
		ask_questions
	fi
	answers_save
	if $asks && $is_new; then net_offer_presets; fi
}

setup_all() {
	setup_enter_box
	steps_complete "${SETUP_BOX_STEPS[@]}"
	if box_is_ready; then
		# This returns at once for a sound box, and names the fault of any other.
		box_start
		((${#given[@]} == 0)) || live_apply
	else
		note 'Start the box'
		box_start
	fi
	steps_complete "${SETUP_LAST_STEPS[@]}"
	pending_advice >&2
	setup_welcome
}

setup_named() {
	local step entered=false
	for step; do
		if [[ " ${SETUP_HOST_STEPS[*]} " != *" $step "* ]] && ! $entered; then
			setup_enter_box "$@"
			entered=true
		fi
		[[ $step != image || -z $image_source ]] || continue
		if harness_exists "$step"; then
			use box/harnesses.step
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
		! step_declined "$step" || state=declined
		if $1; then
			rows+=("{$(json_members step "$step" state "$state" title "$(step_title "$step")")}")
		else
			rows+=("$step"$'\t'"$state"$'\t'"$(step_title "$step")")
		fi
	done
	if $1; then (IFS=, && echo "[${rows[*]}]"); else printf '%s\n' "${rows[@]}" | table; fi
}
