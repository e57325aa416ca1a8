# shellcheck shell=bash
#: aibox restart [-f] [--yes]
#:
#: Shut the box down and start it again, with its present settings.
#:
#:   -f, --force   cut the power, without asking the guest or you
#:   --yes         end live shells and agents without asking

use cmd/shutdown vet

cmd_restart() {
	# A box that could not start again is left running.
	box_select
	config_load
	config_vet "$GLOBAL_CONFIG" "$BOX_CONFIG"
	box_stop_as_asked restart "$@"
	box_start
	note "Box '$BOX' is running."
}
