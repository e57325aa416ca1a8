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

use base/options settings/boxes settings/read vm/sandbox box/lifecycle box/restart session/stopping

cmd_restart() {
	options_read '-f,--force --yes --no-sandbox' "$@"
	operands_at_most 0
	if has_option --no-sandbox; then sandbox_switch_off; fi
	box_select
	config_load
	restart_check
	has_option --force || restart_check_guest
	stop_get_consent restart ${OPTIONS['--force']+--force}
	restart_stop ${OPTIONS['--force']+--force}
	restart_finish
	box_start
	note "Box '$BOX' is running."
}
