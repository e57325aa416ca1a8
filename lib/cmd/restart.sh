# shellcheck shell=bash
#: aibox restart [-f] [--yes] [--no-sandbox]
#:
#: Shut the box down and start it with its present settings.
#:
#: A box that could not start again is left running.
#:
#:   -f, --force    cut the power, without asking the guest or you
#:   --yes          end live shells and agents without asking
#:   --no-sandbox   for debugging: until the box stops, QEMU and ssh run with all
#:                  your rights

use cmd/shutdown box/restart

cmd_restart() {
	local option options=()
	for option; do
		# shellcheck disable=SC2034 # Read by sandbox_choose.
		if [[ $option == --no-sandbox ]]; then SANDBOX_WANTED=false; else options+=("$option"); fi
	done
	stop_read_options "${options[@]}"
	box_select
	config_load
	restart_check
	((${#STOP_FORCE[@]})) || restart_check_guest
	stop_get_consent restart
	restart_stop "${STOP_FORCE[@]}"
	restart_finish
	box_start
	note "Box '$BOX' is running."
}
