# Taking a box's snapshots, runs and tasks along when one of its folders has moved. Each step can be repeated.

use base/moved-folders base/parts base/records share/pins history/checkpoint history/folder history/store

# history_checkpoints_of ARRAY ROOT: their folders, oldest first.
history_checkpoints_of() {
	local -n checkpoints_found=$1
	local folder root
	checkpoints_found=()
	for folder in "$HISTORY"/checkpoints/*; do
		if { IFS= read -rd '' root <"$folder/key"; } 2>/dev/null && [[ $root == "$2" ]]; then checkpoints_found+=("$folder"); fi
	done
}

history_print_roots() {
	local key root
	for key in "$HISTORY"/checkpoints/*/key; do
		if IFS= read -rd '' root <"$key"; then printf '%s\0' "$root"; fi
	done
}

history_print_stamps() {
	find "$1" -type f -printf '%s %T@ %P\0' 2>/dev/null | sort -z
}

# history_is_copy OLD NEW: whether most files of OLD's last whole checkpoint are in NEW with the same size and time, as after
# a move to another disk. Another clone has other times, and must not be reverted to this one's snapshots.
history_is_copy() {
	local folders all same
	history_checkpoints_of folders "$1"
	while ((${#folders[@]} > 0)) && [[ -e ${folders[-1]}/base ]]; do unset 'folders[-1]'; done
	((${#folders[@]} > 0)) || return 1
	all=$(history_print_stamps "${folders[-1]}/tree" | grep -zc '') || return 1
	same=$(comm -z -12 <(history_print_stamps "${folders[-1]}/tree") <(history_print_stamps "$2") | grep -zc '') || return 1
	((2 * same > all))
}

# history_move_fields FILE NEW: a file of NUL-ended fields, of which the first is the root.
history_move_fields() {
	local fields
	mapfile -d '' fields <"$1"
	write_file "$1" printf '%s\0' "$2" "${fields[@]:1}"
}

# history_move_records snapshots|runs OLD NEW
history_move_records() {
	local name names
	# shellcheck disable=SC2016 # For jq.
	local move='def moved: (.folder, .folders[]?.host, .receipt.risky[]?.path, .elsewhere.paths[]?.path | select(type == "string")) |= moved_path($old; $new);'
	names=$(history_query "$1" "$RECORDS_MOVE_JQ $move"' .[] | select(moved != .) | .id // .name' --arg old "$2" --arg new "$3")
	for name in $names; do
		history_commit "$HISTORY/$1/$name.json" jq -c "$RECORDS_MOVE_JQ $move moved" --arg old "$2" --arg new "$3" "$HISTORY/$1/$name.json"
	done
}

# history_move OLD NEW: the checkpoints are moved last, since history_is_copy recognises an unfinished move by them.
history_move() {
	local folders folder root=''
	history_move_records snapshots "$1" "$2"
	history_move_records runs "$1" "$2"
	parts_call move folder "$1" "$2"
	{ IFS= read -rd '' root <"$HISTORY/staging"; } 2>/dev/null || true
	if [[ $root == "$1" ]]; then history_move_fields "$HISTORY/staging" "$2"; fi
	history_checkpoints_of folders "$1"
	for folder in "${folders[@]}"; do
		if [[ -e $folder/pin ]]; then write_file "$folder/pin" pins_print_lasting "$2"; fi
		history_move_fields "$folder/key" "$2"
	done
	((${#folders[@]} == 0)) || note "The snapshots and runs of $1 now belong to $2."
}

# Needs the box's lock, and config_load.
history_follow_folders() {
	local roots folder
	# Nothing is followed while a running box's folders have moved, since its paths then lead to other folders than it
	# has. The next start settles that.
	pins_compare
	((${#MOVED_PATHS[@]} == 0)) || return 0
	checkpoint_roots roots
	moves_find "$HISTORY/folders" history_print_roots history_is_copy "${roots[@]}"
	for folder in "${!MOVES[@]}"; do history_move "${MOVES[$folder]}" "$folder"; done
	moves_save "$HISTORY/folders"
}
