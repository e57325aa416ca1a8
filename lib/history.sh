# shellcheck shell=bash
# Where a box's snapshots and runs are kept, out of the guest's reach:
#
#   history/snapshots/NAME.json, history/runs/ID.json   the records; writing one is the commit
#   history/checkpoints/ID/                             the copies of folders that records name
#   history/tidy                                        absent while a command works, or after one was killed
#   history/staging, history/unfinished                 what a restore has under way
#
# Whatever no record names is rubbish, so repair is the same as tidying up after a deletion.

use box checkpoint disk-layers stillness

history_paths() {
	HISTORY=$BOX_DATA/history
}

# history_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/history.jq.
history_jq() {
	jq -L "$AIBOX_ROOT/lib" "include \"history\"; $1" "${@:2}"
}

# history_query snapshots|runs FILTER [JQ ARGUMENT...]: the filter gets all the records, oldest first.
history_query() {
	local records=("$HISTORY/$1"/*.json)
	history_jq "[inputs | checked] | sort_by(.id, .created) | $2" -rn "${@:3}" /dev/null "${records[@]}" ||
		die "cannot read the records in $HISTORY/$1" "if a newer aibox wrote them, update this one"
}

# history_commit FILE COMMAND...: writes a record, once all that it names is safe from a power cut.
history_commit() {
	{ sync -f -- "$HISTORY" && write_file "$@" && sync -- "${1%/*}"; } ||
		die "cannot write $1" "if the disk is full, free some space: $(box_command snapshot list)"
}

# Takes the box's lock, and repairs what an interrupted command left. Needs config_load.
history_begin() {
	history_paths
	if holds_lock "box-$BOX"; then HISTORY_HAD_LOCK=true; else HISTORY_HAD_LOCK=false; fi
	lock_box
	if [[ -e $HISTORY/tidy ]]; then
		rm -- "$HISTORY/tidy"
	elif [[ -d $HISTORY/checkpoints ]]; then
		vm_resume
		checkpoint_remove_staging
		history_collect
	else
		mkdir -p -- "$HISTORY"/{snapshots,runs,checkpoints} || die "cannot make $HISTORY" "if the disk is full, free some space"
	fi
	# shellcheck disable=SC2034 # Read by lib/checkpoint.sh.
	DRAFTS=()
}

history_end() {
	{ : >"$HISTORY/tidy"; } 2>/dev/null || true
	$HISTORY_HAD_LOCK || unlock "box-$BOX"
}

history_collect_checkpoints() {
	local records=("$HISTORY"/{snapshots,runs}/*.json) needed folder
	needed=$(history_jq '[inputs | checked | .before, .after, .folders[]?.checkpoint | strings] | "/\(join("/"))/"' \
		-rn /dev/null "${records[@]}") || die "cannot read the records in $HISTORY" "if a newer aibox wrote them, update this one"
	# A record that came back after a power cut would name a checkpoint that is gone.
	sync -- "$HISTORY"/{snapshots,runs}
	rm -f -- "$HISTORY"/{,snapshots/,runs/}*.partial "$BOX_DATA"/disk.json.*.partial
	for folder in "$HISTORY"/checkpoints/*; do
		[[ $needed == *"/${folder##*/}/"* ]] || rm -rf -- "$folder"
	done
}

history_collect() {
	history_collect_checkpoints
	disk_collect
}

# history_mark_unfinished WHAT FINISH_WORDS GO_BACK_WORDS: until history_mark_finished, commands warn of it.
history_mark_unfinished() {
	local headline="$1 was interrupted, and may be half done"
	# A second try saves a half-done state, so the way back is still the first try's.
	! history_is_unfinished_with "$headline" || return 0
	history_commit "$HISTORY/unfinished" printf '%s\n' "$headline" "finish it: $(box_command "$2")" "or go back: $(box_command "$3")"
}

history_mark_finished() {
	sync -f -- "$HISTORY"
	rm -f -- "$HISTORY/unfinished"
}

# history_is_unfinished_with TEXT: whether the interrupted work's headline has those words.
history_is_unfinished_with() {
	[[ -f $HISTORY/unfinished && $(head -n 1 -- "$HISTORY/unfinished") == *"$1"* ]]
}

# Unfinished, and not just under way.
history_was_interrupted() {
	history_paths
	[[ -f $HISTORY/unfinished ]] && { holds_lock "box-$BOX" || flock -n "$STATE_DIR/locks/box-$BOX" true; }
}

history_warn_unfinished() {
	local lines
	history_was_interrupted || return 0
	mapfile -t lines <"$HISTORY/unfinished"
	warn "${lines[@]}"
}
