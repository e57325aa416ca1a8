# Installing in a running guest what its settings name: packages, harnesses, authorities, files and set-up scripts.
# BOX_RUN/provisioned has the sums of the files and scripts that it last took.

use vm/health vm/link

provision_print_sums() {
	local sums
	for sums in "$BOX_RUN"/guest/settings/{files,setup}.sums; do
		if [[ -f $sums ]]; then printf '%s\n' "$(<"$sums")"; fi
	done
}

# Whether a file or a set-up script has changed on the host since the guest took them.
provision_is_due() {
	local taken=''
	if [[ -f $BOX_RUN/provisioned ]]; then taken=$(<"$BOX_RUN/provisioned"); fi
	[[ $(provision_print_sums) != "$taken" ]]
}

box_run_provisioner() {
	local sums
	use runtime/needs-restart base/progress home/setup-scripts
	setup_scripts_require
	sums=$(provision_print_sums)
	if provision_is_due; then echo unfinished >"$BOX_RUN/provisioned"; fi
	process_record provisioning "$BASHPID"
	run_logged "Setting up box '$BOX'" "$BOX_LOGS/provision.log" "$(box_command start)" \
		link_run 7200 /aibox/services/guest/provision
	rm -f -- "$BOX_RUN/provisioning.pid"
	printf '%s\n' "$sums" >"$BOX_RUN/provisioned"
	# In emergency mode the guest has installed nothing.
	health_look
	[[ -e $BOX_RUN/fault.emergency ]] || pending_settle "${PROVISION_KEYS[@]}"
}
