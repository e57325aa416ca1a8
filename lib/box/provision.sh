# Installing in a running guest the packages, harnesses and authorities that its settings name.

use vm/health vm/link

box_run_provisioner() {
	use runtime/needs-restart base/progress
	process_record provisioning "$BASHPID"
	run_logged "Setting up box '$BOX'" "$BOX_LOGS/provision.log" "$(box_command start)" \
		link_run 7200 /aibox/services/guest/provision
	rm -f -- "$BOX_RUN/provisioning.pid"
	# In emergency mode the guest has installed nothing.
	health_look
	[[ -e $BOX_RUN/fault.emergency ]] || pending_settle "${PROVISION_KEYS[@]}"
}
