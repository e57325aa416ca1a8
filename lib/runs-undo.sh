# shellcheck shell=bash
# Taking back one run: each path that it changed returns to how the run found it, unless it has changed since.

use runs

# The newest run that is left to undo: in the current folder's repository, if that has had a run.
undo_default_run() {
	history_jq 'map(select(.kind == "run")) | map(select(.folder as $folder | $here + "/" | startswith($folder + "/"))) as $near |
		(if $near == [] then . else $near end) | map(select(.undone_by == null and .files.paths != 0 and .reason != "read-only")) |
		.[-1].id // empty' --arg here "$CALLER_DIR"
}

# undo_choose [ID]: sets UNDO_ID, UNDO_RUN (its JSON), UNDO_BEFORE and UNDO_AFTER (empty if its end is unknown).
undo_choose() {
	local list facts state
	list=$(runs_list_json)
	UNDO_ID=${1:-$(undo_default_run <<<"$list")}
	[[ -n $UNDO_ID ]] || die "box '$BOX' has no run left to undo here" "see its runs: $(box_command undo --list)"
	[[ -f $HISTORY/runs/$UNDO_ID.json ]] || die "box '$BOX' has no run $UNDO_ID" "see its runs: $(box_command undo --list)"
	UNDO_RUN=$(jq -c --argjson id "$UNDO_ID" '.[] | select(.id == $id)' <<<"$list")
	facts=$(jq -r --argjson run "$UNDO_RUN" '"\($run.state) \(.before // "") \(.after // "")"' "$HISTORY/runs/$UNDO_ID.json")
	read -r state UNDO_BEFORE UNDO_AFTER <<<"$facts"
	[[ $state != running ]] || die "run $UNDO_ID is still going" "end it, then try again"
	[[ -n $UNDO_BEFORE ]] || die "run $UNDO_ID started with no checkpoint, so it cannot be undone" \
		"a snapshot may have the files: $(box_command snapshot list)"
	checkpoint_is_shared "$UNDO_BEFORE" || die "$CHECKPOINT_ROOT is no longer a writable folder of box '$BOX'" \
		"the files from before the run are in $HISTORY/checkpoints/$UNDO_BEFORE/tree"
	[[ -n $UNDO_AFTER ]] || warn "the end of run $UNDO_ID was not recorded, so every change since its start counts as its own, yours too"
}

# Fills PLANS with what the undo would do.
undo_compare() {
	local now plan
	checkpoint_look now "$UNDO_BEFORE"
	plan=$(checkpoint_plan "$now" "$UNDO_BEFORE" "${UNDO_AFTER:-$now}")
	checkpoint_forget "$now"
	PLANS=("$plan")
}

# undo_json [SAVED_AS]
undo_json() {
	PLANS=("$UNDO_RUN" "${PLANS[@]}")
	plans_jq '{run: .[0], saved_as: $saved, folders: .[1:]}' --argjson saved "${1:-null}"
	PLANS=("${PLANS[@]:1}")
}

# undo_mark ID BY: undoing an undo brings back what that undid, and so on down.
undo_mark() {
	local id=$1 by=$2 RUN_FILE
	while RUN_FILE=$HISTORY/runs/$id.json && [[ -f $RUN_FILE ]]; do
		runs_update '.undone_by = $by' --argjson by "$by"
		if [[ $by == null ]]; then by=$id; else by=null; fi
		id=$(jq -r .undoes "$RUN_FILE")
	done
}

# Sets RUN_ID to the undo's own.
undo_apply() {
	local saved folder
	history_begin
	[[ -f $HISTORY/runs/$UNDO_ID.json ]] || die "run $UNDO_ID has been pruned meanwhile"
	checkpoint_draft saved "$UNDO_BEFORE"
	checkpoint_folder folder "$saved"
	checkpoint_capture -1
	checkpoint_require_saved
	runs_add undo "$folder" '' "$saved" '' "$UNDO_ID"
	history_mark_unfinished "the undo of run $UNDO_ID" "undo $UNDO_ID" "undo $RUN_ID"
	PLANS=()
	checkpoint_restore "$saved" "$UNDO_BEFORE" "${UNDO_AFTER:-$saved}"
	runs_close "$saved"
	undo_mark "$UNDO_ID" "$RUN_ID"
	history_mark_finished
	runs_prune
	history_end
}
