# shellcheck shell=bash
#: aibox start
#:
#: Start the box and its tunnel.
#:
#: On a box that is running, this installs any packages and harnesses that were added to its settings.

use lifecycle

cmd_start() {
	(($# == 0)) || reject_argument "$1"
	box_select
	lock_box
	config_load
	if vm_running && [[ -e $BOX_RUN/ready && ! -e $BOX_RUN/stopping ]]; then
		box_start
		use hostenv
		host_env_capture
		box_provision
	else
		box_start
	fi
	note "Box '$BOX' is running."
}
