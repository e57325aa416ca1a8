# The first boot of a locked box, which is the only one that can write its system disk. It installs what the settings
# name and makes the folder of the clone. None of the fork's code can run in it: the box never counts as ready, so it is
# given no clone, and the guest does not mount the state disk, which holds all that an agent writes.

use settings/harness settings/kinds settings/read runtime/markers vm/disk-record vm/health vm/link vm/state
use box/apply-settings box/change-settings box/forwards box/provision

LOCK_FREEZE_SECONDS=300
LOCK_HARNESS=

# lock_system_with HARNESS: a box that this command locks gets that too, since it cannot be added afterwards.
lock_system_with() {
	LOCK_HARNESS=$1
}

lock_system_is_due() {
	box_is_locked && ! marker_is_set locked
}

# A file system on a read-only disk cannot replay its journal. Freezing leaves it whole, and is quicker than a shutdown.
lock_system_set_up() {
	local fault
	forwards_sync
	if [[ -n $LOCK_HARNESS ]] && ! harness_is_wanted "$LOCK_HARNESS"; then
		config_change "$BOX_CONFIG" add harnesses "$LOCK_HARNESS"
		live_apply
	fi
	if box_gets settings; then box_run_provisioner; fi
	if health_fault_kind fault; then die "box '$BOX' cannot be set up: $(health_fault_text "$fault")" "mend the project's box, and try again"; fi
	link_run_as_root "$LOCK_FREEZE_SECONDS" 'fsfreeze -f /' </dev/null >/dev/null 2>&1 ||
		die "box '$BOX' could not write out its disk, so it cannot be locked" "see that sudo works in the project's box, and try again"
}

# Ends with the box stopped, also after a failure, since it has sudo until then.
lock_system() {
	local status
	attempt status lock_system_set_up
	vm_stop --force
	((status == 0)) || exit "$status"
	disk_lock
	config_load
}
