#: aibox run [--yes] [-p PORT]... [HARNESS] [-- ARGUMENT...]
#: aibox run -w NAME [--from REF | --dirty] [--locked] [HARNESS] [-- ARGUMENT...]
#:
#: Run an agent in the current folder.
#:
#: HARNESS defaults to the box's first agent; what follows -- goes to it. Outside
#: every share, run offers to make a box for this repository. On a terminal the
#: agent outlives a lost link or a closed window, and the next run in that folder
#: offers to reattach. Ctrl+V pastes an image.
#:
#:   -w NAME              work in a workspace: the agent's own clone, in a copy of
#:                        the box. It is made if need be, and else resumed. With a
#:                        task's ID, takes that task over. See: aibox workspace -h
#:   --from REF           the commit that a new workspace starts from
#:   --dirty              take your uncommitted work into a new workspace
#:   --locked             make the new workspace for code that you do not trust:
#:                        no sudo, and a read-only system
#:   -p PORT|HOST:GUEST   forward a port from 127.0.0.1 on the host while it runs
#:   --yes                agree to each question, but allow no host where anyone
#:                        can receive data
#:
#:   aibox run claude -- --continue

use base/folders base/options base/path-identity settings/boxes settings/harness settings/harness-folders settings/host-env settings/kinds settings/read
use runtime/needs-restart share/mounts vm/link keys/payer ports/host-ports box/add-harness box/apply-settings
use vm/memory home/left-behind box/change-settings box/lifecycle box/provision session/agents session/sessions history/runs setup/new-box

cmd_run() {
	local harness='' ports pair own folder words
	options_read '-p,--port= --from= --dirty --locked --yes PASSES_ON' "$@"
	option_values ports --port
	for pair in "${ports[@]}"; do parse_port_pair "$pair"; done
	own=$((${#OPERANDS[@]} - OPERANDS_AFTER_DASHES))
	((own <= 1)) || usage_error "unexpected argument '${OPERANDS[1]}'; the agent's own go after --"
	if ((own == 1)); then harness=${OPERANDS[0]}; fi
	set -- "${OPERANDS[@]:own}"
	[[ -z $harness ]] || harness_check_agent "$harness"
	if [[ -n $NAMED_WORKSPACE ]]; then
		run_choose_workspace harness
	else
		(($(options_count --from --dirty --locked) == 0)) || usage_error '--from, --dirty and --locked are for a workspace: add -w NAME'
		run_choose_box "$harness"
	fi
	config_load
	[[ -n $harness ]] || harness=$(harness_default_agent)
	box_start
	run_ensure_installed "$harness"
	payer_choose "$(harness_provider "$harness")" "$harness"
	host_env_capture
	live_apply_alone
	if provision_is_due; then with_box_lock box_run_provisioner; fi
	session_folder folder
	guest_path_of folder "$CALLER_DIR" || note "This folder is not in box '$BOX', so $harness starts in $folder."

	session_begin "$(agent_description "$harness" "$folder")"
	trap session_end EXIT
	session_forward "${ports[@]}"
	if [[ -t 0 && -t 1 ]]; then
		run_on_terminal "$harness" "$folder" "$@"
	else
		run_begin "$harness"
		# This agent ends with the command, so its run does too, however the command ends.
		trap 'runs_end "$RUN_ID"; session_end' EXIT
		shell_words words "/aibox/services/$harness/run" "$@"
		session_command -T "$folder" "$words"
	fi
	trap '' INT
	trap session_end EXIT
	runs_end "$RUN_ID"
	# Told last, since an agent clears the screen as it starts.
	left_behind_tell
	if kind_read_workspace words _; then note "See its work: aibox workspace diff $words" "take it: aibox workspace fetch $words"; fi
	return "$SESSION_STATUS"
}

run_ensure_installed() {
	if harness_is_wanted "$1"; then
		pending_is_settled harnesses || box_provision
		return
	fi
	confirm "$1 is not in box '$BOX'. Install it?" yes || die "$1 is not installed" "install it: $(box_command setup "$1")"
	harness_add "$1"
}

free_box_name() {
	local stem name count=1
	stem=$(printf '%s' "${1,,}" | tr -cs 'a-z0-9' '-' | cut -c 1-32)
	stem=${stem#-}
	stem=${stem%-}
	name=${stem:=project}
	while [[ $name == default || -e $CONFIG_DIR/boxes/$name.yaml ]]; do name=$stem-$((++count)); done
	echo "$name"
}

run_choose_box() {
	local root
	if [[ -n $NAMED_BOX ]] || box_of_folder _ "$CALLER_DIR"; then
		box_select_project
		return
	fi
	use setup/steps share/safety
	find_repository root "$CALLER_DIR" || root=$CALLER_DIR
	# Setup leaves the user in the checkout, and a terminal opens in the home. Neither can be shared, so the default box
	# is used there.
	if [[ -f $CONFIG_DIR/boxes/default.yaml ]] && { [[ $root -ef $HOME ]] || folder_holds "$AIBOX_ROOT" "$root"; }; then
		box_select_project
		return
	fi
	box_paths "$(free_box_name "${root##*/}")"
	steps_complete "${SETUP_HOST_STEPS[@]}"
	config_load
	mounts_add "$root" "$root" true
	vet_mounts existing 'go to a project folder and run this again, or name a box: aibox -b NAME run'
	confirm "No box has this folder. Make box '$BOX', which shares $root?" yes ||
		die 'no box has this folder' 'use one that there is: aibox -b NAME run'
	box_create "$root" --for-agent
	if [[ -n $1 ]] && ! harness_is_wanted "$1"; then config_change "$BOX_CONFIG" add harnesses "$1"; fi
}

# run_choose_workspace HARNESS_VARIABLE: an empty harness becomes the one that last ran there.
run_choose_workspace() {
	local -n run_harness=$1
	local exists
	use fork/record workspace/make cmd/workspace/create
	workspace_open exists "$NAMED_WORKSPACE"
	if $exists; then
		workspace_refuse_start_options
	else
		workspace_check_request "$NAMED_WORKSPACE"
		run_choose_box "$run_harness"
		if has_option --locked; then use box/lock-system && lock_system_with "$run_harness"; fi
		workspace_create "$NAMED_WORKSPACE"
	fi
	run_harness=${run_harness:-${FORK[harness]}}
}

# run_find_starter VARIABLE HARNESS ARGUMENT...: in a workspace, the same command goes on with the last conversation.
run_find_starter() {
	printf -v "$1" '%s' "/aibox/services/$2/run"
	[[ -n $NAMED_WORKSPACE ]] || return 0
	use fork/record
	if (($# == 2)) && [[ ${FORK[harness]} == "$2" ]] && harness_has "$2" resume; then printf -v "$1" '%s' "/aibox/services/$2/resume"; fi
	[[ ${FORK[harness]} == "$2" ]] || fork_update '.harness = $harness' --arg harness "$2"
}

run_begin() {
	local host_folder=$CALLER_DIR
	guest_path_of _ "$CALLER_DIR" || host_folder=${MOUNT_HOSTS[0]-}
	memory_mark
	runs_begin "$host_folder" "$1"
	note "$PAYER_NOTICE"
}

run_on_terminal() {
	local harness=$1 folder=$2 id starter
	shift 2
	if id=$(agent_find_detached "$harness" "$folder") && confirm "$harness is still running here. Reattach?" yes; then
		RUN_ID=$(<"$BOX_RUN/agents/$id.run")
		agent_attach "$id" "$folder"
		return
	fi
	id=$EPOCHSECONDS-$$
	run_begin "$harness"
	agent_register "$id" "$harness" "$folder" "$RUN_ID"
	run_find_starter starter "$harness" "$@"
	agent_attach "$id" "$folder" "$PAYER_NOTICE" "$starter" "$@"
}
