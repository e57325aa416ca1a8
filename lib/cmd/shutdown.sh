# shellcheck shell=bash
#: aibox shutdown [-f] [--yes]
#:
#: Shut the box down. Its disk is kept.
#:
#: The guest gets up to 10 minutes while it makes progress. Its power is cut after
#: a minute without any.
#:
#:   -f, --force   cut the power, without asking the guest or you
#:   --yes         end live shells and agents without asking

use session/sessions

cmd_shutdown() {
	stop_read_options "$@"
	box_select
	stop_get_consent 'shut down'
	lock_box
	vm_stop "${STOP_FORCE[@]}"
	note "Box '$BOX' is stopped."
	use guard/scan
	guard_notice
}

# Sets STOP_FORCE to the arguments for vm_stop.
stop_read_options() {
	local option
	STOP_FORCE=()
	for option; do
		case $option in
		-f | --force) STOP_FORCE=(--force) ;;
		-y | --yes) assume_yes ;;
		*) reject_argument "$option" ;;
		esac
	done
}

# stop_get_consent VERB
stop_get_consent() {
	pins_warn
	if ((${#STOP_FORCE[@]} == 0)); then
		sessions_confirm_end "$1"
	elif vm_is_ending || [[ ! -e $BOX_RUN/ready ]] || process_alive provisioning; then
		# The command that is waiting for that guest holds the lock.
		process_stop qemu
	fi
}
