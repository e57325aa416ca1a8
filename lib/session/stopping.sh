# Asking the user before a stop, for "aibox shutdown" and "aibox restart".

use runtime/markers share/pins vm/state session/sessions

# stop_get_consent VERB [--force]
stop_get_consent() {
	pins_warn
	if (($# == 1)); then
		sessions_confirm_end "$1"
	elif vm_is_ending || ! marker_is_set ready || process_alive provisioning; then
		# Another command is waiting for this guest and has the box's lock. Ending QEMU ends that wait.
		process_stop qemu
	fi
}
