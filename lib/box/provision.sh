# Installing in a running guest what its settings name: packages, harnesses, authorities, files and set-up scripts.
# BOX_RUN/provisioned has the sums of the files, scripts and APIs that it last took.

use settings/kinds runtime/markers vm/health vm/link

PROVISION_LOCKED_ADVICE="a new locked workspace or task gets all that the project's box has, and all that its settings name"

provision_print_sums() {
	local sums
	for sums in "$BOX_RUN"/guest/settings/{files,setup,apis}.sums; do
		if [[ -f $sums ]]; then printf '%s\n' "$(<"$sums")"; fi
	done
}

# Whether a file or a set-up script has changed on the host since the guest took them.
provision_is_due() {
	local taken=''
	if [[ -f $BOX_RUN/provisioned ]]; then taken=$(<"$BOX_RUN/provisioned"); fi
	[[ $(provision_print_sums) != "$taken" ]]
}

# provision_refuse_locked WHAT: dies in a locked box.
provision_refuse_locked() {
	if box_is_locked; then die "box '$BOX' is locked, so $1" "$PROVISION_LOCKED_ADVICE"; fi
}

# The start goes on, since the work in there must stay within reach.
provision_warn_lacking() {
	local lacking
	lacking=$(sed -n 's/^lacks: //p' "$BOX_LOGS/provision.log" | tr -cd ' -~\n' | awk 'NR <= 20 { printf "%s%.100s", (NR > 1 ? ", " : ""), $0 }')
	[[ -z $lacking ]] || warn "box '$BOX' is locked, so it goes without $lacking" "$PROVISION_LOCKED_ADVICE"
}

box_run_provisioner() {
	local sums script=/aibox/services/guest/provision
	if marker_is_set locked; then script=/aibox/services/guest/locked/provision; fi
	use runtime/needs-restart base/progress home/setup-scripts
	setup_scripts_require
	sums=$(provision_print_sums)
	if provision_is_due; then echo unfinished >"$BOX_RUN/provisioned"; fi
	process_record provisioning "$BASHPID"
	run_logged "Setting up box '$BOX'" "$BOX_LOGS/provision.log" "$(box_command start)" \
		link_run 7200 "$script"
	if marker_is_set locked; then provision_warn_lacking; fi
	rm -f -- "$BOX_RUN/provisioning.pid"
	printf '%s\n' "$sums" >"$BOX_RUN/provisioned"
	# In emergency mode the guest has installed nothing.
	health_look
	[[ -e $BOX_RUN/fault.emergency ]] || pending_settle "${PROVISION_KEYS[@]}"
}
