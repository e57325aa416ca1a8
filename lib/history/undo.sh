# Taking back one run: each path that it changed returns to how the run found it, unless it has changed since.

use base/json base/progress history/authors history/begin history/checkpoint history/checkpoint-restore history/delta
use history/folder history/runs history/runs-choose history/runs-prune history/store

# undo_choose ID FORCE [PATH...]: loads the run, or with ID '' the one that the user means. Sets UNDO_ID, UNDO_OPTIONS
# for the helper, UNDO_ONLY and UNDO_START for the undo's record, and UNDO_WORDS, which ask for the same again.
undo_choose() {
	local path paths root
	UNDO_ID=$1 UNDO_OPTIONS=()
	[[ -n $1 ]] || runs_choose UNDO_ID
	runs_load "$UNDO_ID"
	if [[ $RUN_STATE == running ]]; then die "run $UNDO_ID is still going" "end it, then try again"; fi
	if [[ -z $RUN_BEFORE ]]; then
		if [[ $RUN_VIEW == *'"reason":"read-only"'* ]]; then
			die "run $UNDO_ID was in a read-only folder, so it changed nothing that undo covers" "see the other runs: $(box_command undo --list)"
		fi
		die "run $UNDO_ID started with no checkpoint, so it cannot be undone" "a snapshot may have the files: $(box_command snapshot list)"
	fi
	checkpoint_root root "$RUN_BEFORE"
	checkpoint_is_shared "$RUN_BEFORE" || die "$root is no longer a writable folder of box '$BOX'" \
		"the files from before the run are in $(delta_describe_tree "$RUN_BEFORE")"
	[[ -n $1 ]] || runs_refuse_if_newer_is_damaged "$UNDO_ID"

	UNDO_WORDS="undo $UNDO_ID" UNDO_ONLY=''
	runs_resolve_paths paths "${@:3}"
	for path in "${paths[@]}"; do
		UNDO_OPTIONS+=(--only "$path")
		UNDO_WORDS+=" $(quoted "$root/$path")"
		json_string path "$path"
		UNDO_ONLY+=${UNDO_ONLY:+,}$path
	done
	if (($# > 2)); then UNDO_ONLY=[$UNDO_ONLY]; else UNDO_ONLY=null; fi
	if $2; then UNDO_OPTIONS+=(--force) UNDO_WORDS+=' --force'; fi
	IFS= read -rd '' UNDO_START < <(jq -j '(.start // "") + "\u0000"' "$RUN_FILE")
	[[ -z $UNDO_START ]] || UNDO_OPTIONS+=(--start "${UNDO_START#/}")
	if [[ $RUN_VIEW == *'"overlaps":[{'* ]]; then UNDO_OPTIONS+=(--overlapped); fi
}

# undo_warn_of_doubt END: says so if the changes up to that checkpoint are more than the run's own.
undo_warn_of_doubt() {
	if [[ -z $RUN_AFTER ]] && authors_are_known "$1"; then
		warn "the end of run $UNDO_ID was not recorded, so every change that the box has made since its start counts as its own"
	elif [[ -z $RUN_AFTER ]]; then
		warn "the end of run $UNDO_ID was not recorded, so every change since its start counts as its own, yours too" \
			'your own edits since then are taken back with it'
	elif [[ $RUN_VIEW == *'"kind":"run"'* ]] && ! authors_are_known "$1"; then
		warn "run $UNDO_ID has no complete journal, so every change during it counts as the box's, yours too" \
			'your own edits during the run are taken back with it'
	fi
}

# Prints the plan of what the undo would do.
undo_compare() {
	local now plan
	checkpoint_look now "$RUN_BEFORE"
	[[ -n $RUN_AFTER ]] || authors_record "$RUN_BEFORE" "$now" "$RUN_MARK"
	undo_warn_of_doubt "${RUN_AFTER:-$now}"
	plan=$(checkpoint_plan "$now" "$RUN_BEFORE" "${RUN_AFTER:-$now}" "${UNDO_OPTIONS[@]}")
	checkpoint_forget "$now"
	[[ $UNDO_ONLY == null ]] || runs_require_known_paths "$UNDO_ID" "$plan"
	plan_mark_risky "$plan"
}

# undo_json PLAN [SAVED_AS]
undo_json() {
	plans_jq "$RUN_VIEW$1" '{run: .[0], saved_as: $saved, folders: .[1:] | map(del(.unknown))}' --argjson saved "${2:-null}"
}

# undo_mark ID BY: undoing an undo brings back what that undid, and so on down. An undo of some paths undoes no run.
undo_mark() {
	local id=$1 by=$2
	while [[ $id != null ]] && history_is_readable runs "$id"; do
		runs_update "$id" '.undone_by = $by' --argjson by "$by"
		if [[ $by == null ]]; then by=$id; else by=null; fi
		id=$(jq -r 'if .only then null else .undoes end' "$HISTORY/runs/$id.json")
	done
}

# undo_apply PLAN_VARIABLE ID_VARIABLE: gives the plan that was carried out, and the ID of the undo's own run.
undo_apply() {
	local saved folder members own
	history_begin
	[[ -f $HISTORY/runs/$UNDO_ID.json ]] || die "run $UNDO_ID has been pruned meanwhile"
	checkpoint_new_like saved "$RUN_BEFORE"
	checkpoint_folder folder "$saved"
	progress_begin "Undoing run $UNDO_ID"
	checkpoint_capture -1 "$saved"
	checkpoint_require_saved "$saved"
	[[ -n $RUN_AFTER ]] || authors_record "$RUN_BEFORE" "$saved" "$RUN_MARK"
	members=$(json_members harness '' reason '' start "$UNDO_START")
	runs_add own undo "$folder" "$saved" "$members,\"undoes\":$UNDO_ID,\"only\":$UNDO_ONLY"
	history_mark_unfinished "the undo of run $UNDO_ID" "$UNDO_WORDS" "undo $own"
	progress_stage 'putting files back'
	checkpoint_restore "$1" "$saved" "$RUN_BEFORE" "${RUN_AFTER:-$saved}" "${UNDO_OPTIONS[@]}"
	runs_close "$own" "$saved"
	if [[ $UNDO_ONLY == null ]]; then
		runs_update "$UNDO_ID" '.left = ($plan[0] | undo_left // null)' --slurpfile plan /dev/stdin <<<"${!1}"
		undo_mark "$UNDO_ID" "$own"
	fi
	history_mark_finished
	progress_end
	runs_prune
	history_end
	printf -v "$2" '%s' "$own"
}
