# Keeping the guard's records in step with the box's folders, and mending them. Only a folder that no guest of this box
# can have written is accepted as it is found. lib/guard/scan.sh holds the lock.

use base/folders base/moved-folders settings/read share/mounts guard/folders

guard_baseline_is_unreadable() {
	! guard_helper roots &>/dev/null
}

guard_print_known_roots() {
	guard_helper roots 2>/dev/null
}

# Any new folder may be taken for the one that has gone, since comparing it with the wrong baseline only reports more.
guard_find_moves() {
	moves_find "$BOX_DATA/guard/folders" guard_print_known_roots true "${GUARD_WANTED_ROOTS[@]}"
}

# guard_replaces_share FOLDER: whether it is the share, and the box has had other folders. It may hold a copy of those.
guard_replaces_share() {
	has_share && ((${#MOVES_RECORDED[@]} > 0)) && path_within "$(realpath -m -- "${CONFIG[share]}")" "$1"
}

# guard_follow_moves IS_FIRST: after guard_find_moves.
guard_follow_moves() {
	local folder known
	for folder in "${!MOVES[@]}"; do
		guard_helper carry "${MOVES[$folder]}" "$folder" || guard_fail
		note "The guard compares $folder with what you had accepted in ${MOVES[$folder]}."
	done
	for folder in "${MOVES_NEW[@]}"; do
		for known in "${!MOVES_RECORDED[@]}"; do if path_within "$folder" "$known"; then continue 2; fi; done
		if guard_replaces_share "$folder"; then
			guard_helper cover "$folder" || guard_fail
			note "$folder is new to box '$BOX', so the hooks, settings and commits that it brings do not count as reviewed." \
				"see them: $(box_command review)" "accept them: $(box_command review --accept)"
		elif ! $1; then
			note "$folder is new to box '$BOX', and the guard accepts it as it is now."
		fi
	done
}

# A scan writes the baseline before its report, so a report alone shows that the baseline was lost.
guard_baseline_is_lost() {
	[[ ! -e $BOX_DATA/guard/baseline && -e $BOX_DATA/guard/seen/scan ]]
}

# Starts from nothing accepted. The copies of what was are set aside, since the next scan would delete them.
guard_replace_baseline() {
	local folder=$BOX_DATA/guard root aside
	printf -v aside '%s/saved/%(%Y%m%d-%H%M%S)T-accepted' "$folder" -1
	mkdir -p -- "$folder/saved"
	cp -RTlf -- "$folder/objects" "$aside"
	for root in "${GUARD_WANTED_ROOTS[@]}" "${!MOVES_RECORDED[@]}"; do guard_helper cover "$root" || guard_fail; done
	warn "$folder/baseline is missing, so every watched file counts as new" "the versions that you had accepted are in $aside" \
		"look at the files, then accept them: $(box_command review)"
}

# guard_report_fault die|warn
guard_report_fault() {
	if guard_baseline_is_unreadable; then
		"$1" "the guard cannot check the share, since $BOX_DATA/guard/baseline is damaged or from a newer aibox" \
			"unless it is newer, remove it: every watched file then counts as new, until: $(box_command review --accept)"
	else
		"$1" "the guard could not check the share (its records are in $BOX_DATA/guard)" "$FULL_DISK_ADVICE"
	fi
}

guard_fail() {
	guard_report_fault die
}
