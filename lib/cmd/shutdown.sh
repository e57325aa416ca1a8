#: aibox shutdown [BOX] [-f] [--yes]
#:
#: Shut the box down. Its disk is kept.
#:
#: The guest gets up to 10 minutes while it makes progress. Its power is cut after
#: a minute without any.
#:
#:   -f, --force   cut the power, without asking the guest or you
#:   --yes         end live shells and agents without asking

use base/options settings/boxes vm/state activity/in-use session/stopping

cmd_shutdown() {
	options_read '-f,--force --yes' "$@"
	operands_at_most 1
	[[ -n ${OPERANDS[0]-none} ]] || usage_error "'shutdown' was given an empty word for the box's name"
	box_name_as_chosen "${OPERANDS[0]-$NAMED_BOX}"
	box_select
	stop_get_consent 'shut down' ${OPTIONS['--force']+--force}
	lock_box
	vm_stop ${OPTIONS['--force']+--force}
	idle_forget_stop
	note "Box '$BOX' is stopped."
	use guard/scan
	guard_notice
}
