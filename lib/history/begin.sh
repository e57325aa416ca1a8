# Beginning and ending work on a box's history. What was never committed, or was dropped, is rubbish, so repairing what
# an interrupted command left is the same as tidying up after a deletion.

use runtime/running vm/disk-layers vm/pause history/checkpoint history/folder history/follow-move history/marks
use history/store

# Takes the box's lock, and repairs what an interrupted command left. Needs config_load.
history_begin() {
	history_paths
	if has_lock "box-$BOX"; then HISTORY_HAD_LOCK=true; else HISTORY_HAD_LOCK=false; fi
	lock_box
	vm_refuse_cut_off
	if [[ ! -d $HISTORY/snapshots || ! -d $HISTORY/runs || ! -d $HISTORY/checkpoints ]]; then
		mkdir -p -- "$HISTORY"/{snapshots,runs,checkpoints} || die "cannot make $HISTORY" "$FULL_DISK_ADVICE"
	fi
	history_mark_earlier
	history_follow_folders
	if [[ -e $HISTORY/tidy ]]; then
		rm -- "$HISTORY/tidy"
	else
		vm_resume
		checkpoint_remove_staging
		history_collect
	fi
}

history_end() {
	{ : >"$HISTORY/tidy"; } 2>/dev/null || true
	$HISTORY_HAD_LOCK || unlock "box-$BOX"
}

history_collect() {
	history_collect_checkpoints
	disk_collect
}
