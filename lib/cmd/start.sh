#: aibox start [--no-sandbox]
#:
#: Start the box and its tunnel.
#:
#: On a box that is running, this installs any packages and harnesses that were
#: added to its settings.
#:
#:   --no-sandbox   for debugging: until the box stops, QEMU and ssh run with all
#:                  your rights

use base/options settings/boxes settings/read runtime/markers runtime/running vm/sandbox vm/state home/left-behind box/lifecycle

cmd_start() {
	options_read --no-sandbox "$@"
	operands_at_most 0
	if has_option --no-sandbox; then sandbox_switch_off; fi
	box_select
	lock_box
	config_load
	vm_refuse_cut_off
	if vm_running && ! vm_is_ending; then
		sandbox_warn
		$SANDBOX_WANTED || [[ $SANDBOX == off ]] ||
			die "box '$BOX' is already running in its sandbox" "restart it: $(box_command restart --no-sandbox)"
		vm_resume_after_full_disk
	fi
	if vm_running && ! vm_is_ending && marker_is_set ready; then
		box_start
		use settings/host-env
		host_env_capture
		box_provision
	else
		box_start
	fi
	left_behind_tell
	note "Box '$BOX' is running."
}
