# shellcheck shell=bash
#: aibox shutdown [-f] [--yes]
#:
#: Shut the box down. Its disk is kept.
#:
#:   -f, --force   cut the power, without asking the guest or you
#:   --yes         end live shells and agents without asking

use sessions

cmd_shutdown() {
	box_stop_as_asked 'shut down' "$@"
	note "Box '$BOX' is stopped."
	use guard
	(config_load && guard_notice) || true
}

# box_stop_as_asked VERB OPTION...: returns with the box's lock held.
box_stop_as_asked() {
	local verb=$1 option force=()
	for option in "${@:2}"; do
		case $option in
		-f | --force) force=(--force) ;;
		-y | --yes) assume_yes ;;
		*) reject_argument "$option" ;;
		esac
	done
	box_select
	if ((${#force[@]} == 0)); then
		sessions_confirm_end "$verb"
	elif [[ $(vm_state) == starting ]] || process_alive provisioning; then
		# The command that is waiting for that guest holds the lock.
		process_stop qemu
	fi
	lock_box
	vm_stop "${force[@]}"
}
