# shellcheck shell=bash
# Going back to a snapshot, wholly or in part. What is replaced is first saved as another snapshot.
#
# A command fills TARGETS with the checkpoints to return to, TARGET_SCOPES_<n> with the paths for
# each (none for all that it has), and sets REVERT_DISK.

use history/checkpoint-restore history/snapshot

declare -ga TARGETS=()
REVERT_DISK=false

# revert_choose_folders NAME: the folders that the snapshot covers and the box still has.
revert_choose_folders() {
	local id
	for id in "${SNAPSHOT_CHECKPOINTS[@]}"; do
		if checkpoint_is_shared "$id"; then
			TARGETS+=("$id")
		else
			warn "$CHECKPOINT_ROOT is no longer a writable folder of box '$BOX', so it is left out" \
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
		! has_share || warn "snapshot '$1' holds the disk only, so the share stays as it is"
		return
	fi
	$SNAPSHOT_HAS_DISK || die "snapshot '$1' holds none of the box's folders"
	die "snapshot '$1' holds none of the box's folders" "go back to its disk alone: $(box_command snapshot revert "$1" --disk-only)"
}

# restore_resolve VARIABLE PATH: by spelling alone, since a link in a share is the guest's.
restore_resolve() {
	local resolved=$2 real
	[[ $resolved == /* ]] || resolved=$CALLER_DIR/$resolved
	IFS= read -rd '' resolved < <(realpath -zms -- "$resolved")
	if has_share && path_within "$resolved" "${CONFIG[share]}"; then
		IFS= read -rd '' real < <(realpath -zm -- "${CONFIG[share]}")
		resolved=$real${resolved#"${CONFIG[share]}"}
	fi
	printf -v "$1" '%s' "$resolved"
}

# restore_choose_path NAME PATH
restore_choose_path() {
	local path index status=0
	restore_resolve path "$2"
	for index in "${!TARGETS[@]}"; do
		checkpoint_key "${TARGETS[index]}"
		path_within "$path" "$CHECKPOINT_ROOT" || continue
		path=${path#"$CHECKPOINT_ROOT"}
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

# revert_compare since|todo: fills PLANS with what has changed since, or with what going back would change.
revert_compare() {
	local index scopes now plan
	PLANS=()
	for index in "${!TARGETS[@]}"; do
		scopes="TARGET_SCOPES_${index}[@]"
		checkpoint_look now "${TARGETS[index]}" "${!scopes}"
		if [[ $1 == since ]]; then
			plan=$(checkpoint_plan "${TARGETS[index]}" "$now")
		else
			plan=$(checkpoint_plan "$now" "${TARGETS[index]}")
		fi
		PLANS+=("$plan")
		checkpoint_forget "$now"
	done
}

# revert_json NAME [SAVED_AS]
revert_json() {
	plans_jq '{snapshot: $name, disk: $disk, restarts: $restarts, saved_as: (if $saved == "" then null else $saved end),
		folders: ., uncovered: ($uncovered / "\n")}' --arg name "$1" --arg saved "${2-}" --argjson disk "$REVERT_DISK" \
		--argjson restarts "$REVERT_RESTARTS" --arg uncovered "$(printf '%s\n' "${SNAPSHOT_UNCOVERED[@]}")"
}

# revert_show NAME [LINES]
revert_show() {
	plans_show todo "${2-}"
	if ((${#TARGETS[@]})) && plans_change_nothing; then echo 'No shared file changes.'; fi
	! $REVERT_DISK || echo "The disk goes back to '$1'; logins and conversations stay."
	! $REVERT_RESTARTS || echo 'The box restarts.'
}

# revert_save ORIGIN NAME: saves all that is about to be replaced, whatever the limit, and leaves the guest paused.
revert_save() {
	local index scopes id
	snapshot_free_name "before-$1"
	for index in "${!TARGETS[@]}"; do
		scopes="TARGET_SCOPES_${index}[@]"
		checkpoint_new_like id "${TARGETS[index]}" "${!scopes}"
		DRAFTS[index]=$id
	done
	checkpoint_capture -1
	checkpoint_require_saved
	! $REVERT_DISK || disk_hold "$SNAPSHOT_NAME"
	snapshot_commit "$1" "$REVERT_DISK" "$2"
}

# revert_apply ORIGIN NAME COMMAND_WORDS: the words are how to run it again. Sets SNAPSHOT_NAME to the save's.
revert_apply() {
	local index
	lock_box
	history_begin
	snapshot_require "$2"
	if $REVERT_DISK; then
		disk_check_depth
		disk_held_layer _ "$2"
		REVERT_RESTARTS=false
		if vm_running; then
			REVERT_RESTARTS=true
			note "Stopping box '$BOX'..."
			use box/restart
			restart_stop
		else
			vm_stop
		fi
	fi
	revert_save "$1" "$2"
	history_mark_unfinished "the $1 from snapshot '$2'" "$3" "snapshot revert $SNAPSHOT_NAME"
	PLANS=()
	for index in "${!TARGETS[@]}"; do checkpoint_restore "${DRAFTS[index]}" "${TARGETS[index]}"; done
	vm_resume
	! $REVERT_DISK || disk_return_to "$2"
	history_mark_finished
	! $REVERT_DISK || disk_collect
	history_end
}
