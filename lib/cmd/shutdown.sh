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
		-f | --force) force=(--force) ASSUME_YES=true ;;
		-y | --yes) ASSUME_YES=true ;;
		*) reject_argument "$option" ;;
		esac
	done
	box_select
	((${#force[@]})) || sessions_confirm_end "$verb"
	lock_box
	vm_stop "${force[@]}"
}
