# Carrying a change of settings into a box that is running.

use settings/read settings/workspaces share/hide box/doors box/forwards box/guest-settings

# For the current box, and for its workspaces, whose settings are read over its own.
live_apply() {
	local names=("$BOX")
	workspace_add_boxes_of names "$BOX"
	if ((${#names[@]} == 1)); then live_apply_alone; else attempt_each live_apply_to_box "${names[@]}"; fi
}

live_apply_alone() {
	local status
	[[ -d $BOX_RUN ]] || return 0
	lock_live_settings
	# The box may have stopped during the wait for the lock.
	if [[ ! -d $BOX_RUN ]]; then
		unlock_live_settings
		return 0
	fi
	config_load
	attempt status attempt_side_by_side hide_write_list live_apply_to_doors live_apply_to_guest
	unlock_live_settings
	((status == 0)) || die "box '$BOX' has taken up its settings, except as said above" "to try again: $(box_command start)"
}

# The forwards follow the doors' settings, also those of the other doors after one has failed.
live_apply_to_doors() {
	local status
	attempt status doors_configure
	forwards_sync
	return "$status"
}

live_apply_to_guest() {
	if [[ -d $BOX_RUN/guest ]]; then guest_settings_write; fi
}

live_apply_to_box() {
	box_paths "$1"
	live_apply_alone
}

# After a change to what all boxes share. One box's fault does not hold back the others.
live_apply_all() {
	local names
	mapfile -t names < <(box_names)
	attempt_each live_apply_to_box "${names[@]}"
}
