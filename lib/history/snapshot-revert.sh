# Going back to a snapshot, wholly or in part. What is replaced is first saved as another snapshot.
#
# revert_choose or restore_choose comes first. It fills TARGETS with the checkpoints to return to, and TARGET_SCOPES_<n>
# with the paths for each (none for all that it has), and sets REVERT_DISK if the disk goes back too.

use base/folders runtime/running share/mounts vm/disk-layers vm/pause vm/state history/begin history/checkpoint
use history/checkpoint-restore history/folder history/snapshot history/store

declare -ga TARGETS=()
REVERT_DISK=false

# revert_choose_folders NAME: the folders that the snapshot covers and the box still has.
revert_choose_folders() {
	local id root
	for id in "${SNAPSHOT_CHECKPOINTS[@]}"; do
		if checkpoint_is_shared "$id"; then
			TARGETS+=("$id")
		else
			checkpoint_root root "$id"
			warn "$root is no longer a writable folder of box '$BOX', so it is left out" \
				"its saved files are in $HISTORY/checkpoints/$id/tree"
		fi
	done
	for id in "${SNAPSHOT_UNCOVERED[@]}"; do warn "snapshot '$1' does NOT cover $id"; done
}

# revert_choose NAME both|disk|share
revert_choose() {
	snapshot_load "$1"
	[[ $2 == share ]] || REVERT_DISK=$SNAPSHOT_HAS_DISK
	if [[ $2 == disk ]]; then
		$REVERT_DISK || die "snapshot '$1' holds files only, and no disk" "go back to them: $(box_command snapshot revert "$1")"
		return
	fi
	revert_choose_folders "$1"
	((${#TARGETS[@]} == 0)) || return 0
	if $REVERT_DISK && ((${#SNAPSHOT_CHECKPOINTS[@]} + ${#SNAPSHOT_UNCOVERED[@]} == 0)); then
		if has_share; then warn "snapshot '$1' holds the disk only, so the share stays as it is"; fi
		return
	fi
	$SNAPSHOT_HAS_DISK || die "snapshot '$1' holds none of the box's folders"
	die "snapshot '$1' holds none of the box's folders" "go back to its disk alone: $(box_command snapshot revert "$1" --disk-only)"
}

# restore_choose_path NAME PATH
restore_choose_path() {
	local path index root status=0
	restore_resolve path "$2"
	for index in "${!TARGETS[@]}"; do
		checkpoint_root root "${TARGETS[index]}"
		path_within "$path" "$root" || continue
		path=${path#"$root"}
		checkpoint_helper "${TARGETS[index]}" holds . "${path#/}" || status=$?
		((status == 0)) || die "snapshot '$1' does not hold $2" "see what has changed since: $(box_command snapshot diff "$1")"
		local -n scopes=TARGET_SCOPES_$index
		scopes+=("${path#/}")
		return
	done
	die "$path is not in a folder that snapshot '$1' covers" "see what it covers: $(box_command snapshot list)"
}

# restore_choose NAME PATH...
restore_choose() {
	local path index scopes
	snapshot_load "$1"
	revert_choose_folders "$1"
	for path in "${@:2}"; do restore_choose_path "$1" "$path"; done
	for index in "${!TARGETS[@]}"; do
		[[ -v TARGET_SCOPES_$index ]] || unset "TARGETS[index]"
	done
}

# revert_compare since|todo: prints the plans of what has changed since, or of what going back would change.
revert_compare() {
	local index scopes now plan
	for index in "${!TARGETS[@]}"; do
		scopes="TARGET_SCOPES_${index}[@]"
		checkpoint_look now "${TARGETS[index]}" "${!scopes}"
		if [[ $1 == since ]]; then
			plan=$(checkpoint_plan "${TARGETS[index]}" "$now")
		else
			plan=$(checkpoint_plan "$now" "${TARGETS[index]}")
		fi
		plan_mark_risky "$plan"
		checkpoint_forget "$now"
	done
}

revert_restarts() {
	$REVERT_DISK && vm_running
}

# revert_json NAME PLANS RESTARTS [SAVED_AS]
revert_json() {
	plans_jq "$2" '{snapshot: $name, disk: $disk, restarts: $restarts, saved_as: (if $saved == "" then null else $saved end),
		folders: ., uncovered: ($uncovered / "\n")}' --arg name "$1" --arg saved "${4-}" --argjson disk "$REVERT_DISK" \
		--argjson restarts "$3" --arg uncovered "$(printf '%s\n' "${SNAPSHOT_UNCOVERED[@]}")"
}

# revert_show NAME PLANS [LINES]
revert_show() {
	plans_show "$2" todo "${3-}"
	if ((${#TARGETS[@]})) && plans_change_nothing "$2"; then echo 'No shared file changes.'; fi
	if ((${#TARGETS[@]} == 0)) && has_share; then echo 'The shared files stay as they are.'; fi
	if $REVERT_DISK; then echo "The disk goes back to '$1'; logins and conversations stay."; fi
	if revert_restarts; then echo 'The box restarts.'; fi
}

# revert_save ARRAY NAME ORIGIN TARGET: saves all that is about to be replaced as that snapshot, whatever the limit, and
# leaves the guest paused. The array gets a checkpoint for each of TARGETS.
revert_save() {
	local -n saved_checkpoints=$1
	local index scopes id
	for index in "${!TARGETS[@]}"; do
		scopes="TARGET_SCOPES_${index}[@]"
		checkpoint_new_like id "${TARGETS[index]}" "${!scopes}"
		saved_checkpoints[index]=$id
	done
	checkpoint_capture -1 "${saved_checkpoints[@]}"
	checkpoint_require_saved "${saved_checkpoints[@]}"
	if $REVERT_DISK; then disk_give_to_snapshot "$2"; fi
	snapshot_commit "$2" "$3" "$REVERT_DISK" "$4" "${saved_checkpoints[@]}"
}

# revert_apply MAP ORIGIN NAME COMMAND_WORDS: the words are how to run it again. The map gets "saved_as", the snapshot
# of what was replaced, "plans", and "restarts", after which the caller owes the box a restart_finish.
revert_apply() {
	local -n reverted=$1
	local index plan saved=()
	reverted=([restarts]=false [plans]='')
	lock_box
	history_begin
	snapshot_require "$3"
	if $REVERT_DISK; then
		disk_check_depth
		disk_require_snapshot _ "$3"
		if vm_running; then
			reverted[restarts]=true
			note "Stopping box '$BOX'..."
			use box/restart
			restart_stop
		else
			vm_stop
		fi
	fi
	reverted['saved_as']=$(snapshot_free_name "before-$2")
	revert_save saved "${reverted['saved_as']}" "$2" "$3"
	history_mark_unfinished "the $2 from snapshot '$3'" "$4" "snapshot revert ${reverted['saved_as']}"
	for index in "${!TARGETS[@]}"; do
		checkpoint_restore plan "${saved[index]}" "${TARGETS[index]}"
		reverted[plans]+=$plan
	done
	vm_resume
	if $REVERT_DISK; then disk_return_to "$3"; fi
	history_mark_finished
	if $REVERT_DISK; then disk_collect; fi
	history_end
}
