# shellcheck shell=bash
# Carrying a change of settings into a box that is running.

use box config doors forwards guest-settings

live_apply() {
	[[ -d $BOX_RUN ]] || return 0
	lock_live_settings
	# The box may have stopped during the wait for the lock.
	if [[ ! -d $BOX_RUN ]]; then
		unlock_live_settings
		return 0
	fi
	config_load
	local step status=0
	for step in doors_configure live_apply_to_guest forwards_sync; do
		"$step" &
		wait "$!" || status=1
	done
	unlock_live_settings
	((status == 0)) || die "box '$BOX' has taken up its settings, except as said above"
}

live_apply_to_guest() {
	[[ ! -d $BOX_RUN/guest ]] || guest_settings_write
}

# After a change to what all boxes share. One box's fault does not hold back the others.
live_apply_all() {
	local name status=0
	for name in $(box_names); do
		(
			box_paths "$name"
			live_apply
		) &
		wait "$!" || status=1
	done
	return "$status"
}
