# Runs: each "aibox run" has a checkpoint of its repository from its start, and one from its end.
# An undo is recorded as a run too, which is how it can be undone.

use base/folders base/json base/progress base/records settings/read settings/workspaces share/journal share/pins vm/pause
use history/authors history/begin history/checkpoint history/checkpoint-restore history/delta history/folder
use history/runs-live history/runs-overlap history/runs-prune history/store

# runs_update ID FILTER [JQ ARGUMENT...]: changes that run's record.
runs_update() {
	history_commit "$HISTORY/runs/$1.json" history_jq "checked | $2" "${@:3}" "$HISTORY/runs/$1.json"
}

# runs_record ID KIND FOLDER BEFORE MEMBERS
runs_record() {
	local owner
	process_identity owner $$
	printf '{"version":1,"id":%s,"created":%s,"ended":null,"undone_by":null,"after":null,"files":null,' "$1" "$EPOCHSECONDS"
	json_members kind "$2" folder "$3" before "$4" owner "$owner"
	printf ',%s}\n' "$5"
}

# runs_add VARIABLE KIND FOLDER BEFORE MEMBERS: gives the new run's ID. MEMBERS is the JSON text that only this kind has.
runs_add() {
	local file next=1
	for file in "$HISTORY"/runs/*.json; do
		if [[ $file =~ /([1-9][0-9]{0,8})\.json$ ]] && ((BASH_REMATCH[1] >= next)); then next=$((BASH_REMATCH[1] + 1)); fi
	done
	while history_has runs "$next"; do next=$((next + 1)); done
	history_commit "$HISTORY/runs/$next.json" runs_record "$next" "${@:2}"
	printf -v "$1" '%s' "$next"
}

# runs_check_number WORD
runs_check_number() {
	[[ $1 =~ ^[1-9][0-9]{0,8}$ ]] || usage_error "'$1' is not the number of a run"
}

# runs_load ID: sets RUN_FILE, RUN_VIEW (its JSON), RUN_STATE, RUN_MARK, RUN_BEFORE and RUN_AFTER, which is empty if its
# end is unknown.
# shellcheck disable=SC2034 # Read by the callers.
runs_load() {
	local live facts damaged
	RUN_FILE=$HISTORY/runs/$1.json
	history_require runs "$1"
	[[ -f $RUN_FILE ]] || die "box '$BOX' has no run $1" "see its runs: $(box_command undo --list)"
	live=$(runs_live)
	facts=$(history_jq 'run_view($live) as $view | "\($view.state)/\(.mark // 0)/\(.before // "")/\(.after // "")/\($view | tojson)"' -r --argjson live "$live" "$RUN_FILE")
	IFS=/ read -r RUN_STATE RUN_MARK RUN_BEFORE RUN_AFTER RUN_VIEW <<<"$facts"
	[[ -n $RUN_BEFORE ]] || return 0
	checkpoint_damage damaged "$RUN_BEFORE"
	[[ -z $damaged ]] || die "$damaged is missing or damaged, so what run $1 changed is unknown" \
		"a snapshot may have the files: $(box_command snapshot list)"
	[[ -z $RUN_AFTER ]] || checkpoint_damage damaged "$RUN_AFTER" list-only
	if [[ -n $damaged ]]; then
		warn "$damaged is missing or damaged"
		RUN_AFTER=''
	fi
	if [[ -z $RUN_AFTER ]]; then
		facts=$(runs_overlaps_until_now "$RUN_FILE")
		RUN_VIEW=$(jq -c '.overlaps = $overlaps' --argjson overlaps "$facts" <<<"$RUN_VIEW")
	fi
}

# runs_resolve_paths ARRAY PATH...: the user's paths in the loaded run, each from its root.
runs_resolve_paths() {
	local -n resolved_paths=$1
	local word path root folder
	resolved_paths=()
	checkpoint_root root "$RUN_BEFORE"
	checkpoint_folder folder "$RUN_BEFORE"
	for word in "${@:2}"; do
		[[ -n $word ]] || usage_error 'a path cannot be empty'
		restore_resolve path "$word"
		if path_within "$folder" "$path"; then path=$folder; fi
		path_within "$path" "$folder" || die "$path is not in $folder, which is all that the run's checkpoints cover"
		path=${path#"$root"}
		resolved_paths+=("${path#/}")
	done
}

# runs_require_known_paths ID PLAN: a misspelt path must not pass for one that the run left alone.
runs_require_known_paths() {
	local unknown
	unknown=$(history_jq '.host as $host | .unknown // [] | map("\($host)/\(.)" | shown) | join(", ")' -r <<<"$2")
	[[ -z $unknown ]] || die "the checkpoints of run $1 do not hold $unknown" "see what it changed: $(box_command undo "$1" --dry-run)"
}

runs_list_json() {
	local live
	history_paths
	live=$(runs_live)
	history_query runs 'map(run_view($live))' --argjson live "$live"
}

# runs_begin HOST_FOLDER HARNESS: sets RUN_ID, or dies if there is no cover and the user wants one. Needs config_load.
runs_begin() {
	local folder=$1 before='' reason=read-only start='' repository='' overlaps='[]' members mark warning
	checkpoint_require_reachable_guest
	history_begin
	history_warn_unfinished
	history_warn_damaged runs &
	warning=$!
	mark=$(journal_mark)
	if clone_read _ _; then reason=clone; fi
	if runs_scope "$folder"; then
		# The starting folder is kept relative to the root, so that it stays right when the share is moved.
		start=${folder#"$RUN_ROOT"}
		checkpoint_new before '' "$RUN_ROOT" ${RUN_SCOPE:+"$RUN_SCOPE"}
		delta_choose_base "$before" "$mark"
		checkpoint_folder folder "$before"
		runs_find_repository repository "$RUN_ROOT" "$RUN_SCOPE"
		overlaps=$(runs_overlaps_at_start "$RUN_ROOT" "$folder" "$repository")
		progress_begin "Saving a checkpoint of $folder"
		checkpoint_capture "${CONFIG['snapshots.share-limit']}" "$before"
		vm_resume
		progress_end
		checkpoint_warn "$before"
		runs_warn_of_overlaps "$overlaps"
		reason=${CHECKPOINT_FAULT[$before]-}
	fi
	wait "$warning"
	if [[ -n $before && -n $reason ]]; then
		checkpoint_forget "$before"
		before=
		history_end
		confirm "Run $2 anyway, with no way to undo what it does?" || die 'nothing was started'
		history_begin
	fi
	members=$(json_members harness "$2" reason "$reason" called_from "$CALLER_DIR" start "${start:-/}" repository "$repository" mark "$mark")
	runs_add RUN_ID run "$folder" "$before" "$members,\"undoes\":null,\"overlaps\":$overlaps"
	history_end
}

# runs_close ID BEFORE [MARK]: records how that run left its folder. The guest may be paused already. An undo has no mark
# of the journal, since all its changes are the host's.
runs_close() {
	local closing
	runs_save_end closing "$2" "${3-}"
	runs_record_end "$1" "$2" "$closing" "${3-}"
}

# runs_save_end VARIABLE BEFORE MARK: the closing checkpoint, or '' if there can be none.
runs_save_end() {
	local after=''
	if [[ -n $2 ]]; then
		checkpoint_new_like after "$2"
		[[ -z $3 ]] || delta_choose_base "$after" "$3"
		if vm_is_paused_by_us; then checkpoint_fill last -1 "$after"; else checkpoint_capture "${CONFIG['snapshots.share-limit']}" "$after"; fi
	fi
	# If the files could not be copied, their list is kept. It still tells what the run changed, and what has changed
	# since.
	if [[ -n $after && -n ${CHECKPOINT_FAULT[$after]-} ]] && ! mv -T -- "$HISTORY/checkpoints/$after"/{scan,manifest} 2>/dev/null; then
		checkpoint_forget "$after"
		after=
	fi
	[[ -z $after ]] || authors_record "$2" "$after" "$3"
	vm_resume
	printf -v "$1" '%s' "$after"
}

# runs_record_end ID BEFORE AFTER MARK
runs_record_end() {
	local after=$3 outcome='{}' journal='' elsewhere=null
	if [[ -n $after ]]; then
		outcome=$(checkpoint_confined -- outcome "/checkpoints/$2" "/checkpoints/$after") || die "cannot compare the checkpoints in $HISTORY"
		outcome=$(checkpoint_with_host "$2" "$outcome")
	fi
	if [[ -n $4 ]]; then
		if [[ -z $after || -e $HISTORY/checkpoints/$after/authors ]]; then elsewhere=$(authors_elsewhere_json "$4" "$2" "$after"); fi
		if [[ $elsewhere == null ]]; then journal=incomplete; else journal=complete; fi
	fi
	runs_update "$1" 'run_closed($after; $journal; $reports)' --arg after "$after" --arg journal "$journal" \
		--slurpfile reports /dev/stdin <<<"$elsewhere $outcome"
}

# runs_end RUN_ID: prints the receipt on stderr. People leave an agent by pressing Ctrl-C until it goes, so the work
# is done in a process group of its own, which no key and no closed window reaches. Ctrl-C stays off afterwards.
runs_end() {
	local worker interrupted=true told=false status
	trap '' INT
	set -m
	runs_finish "$1" </dev/null &
	worker=$!
	set +m
	trap 'interrupted=true' INT
	trap 'exit 131' QUIT
	while $interrupted; do
		interrupted=false status=0
		wait "$worker" || status=$?
		if $interrupted && ! $told; then
			echo >&2
			note "Run $1 is still being saved, so that it can be undone. Ctrl-\\ leaves that to finish by itself."
			told=true
		fi
	done
	trap '' INT
	return "$status"
}

runs_finish() {
	local file facts started mark before closing root damaged='' gathering receipt overlaps=null
	trap '' HUP TTOU
	use history/receipt
	history_paths
	file=$HISTORY/runs/$1.json
	facts=$(history_read runs "$1" '"\(.created) \(.mark // 0) \(.before // "")"')
	if [[ -z $facts ]]; then
		warn "$(record_fault "$file"), so run $1 has no receipt"
		return 0
	fi
	history_begin
	read -r started mark before <<<"$facts"
	[[ -z $before ]] || checkpoint_damage damaged "$before"
	[[ -z $damaged ]] || before=''
	if [[ -n $before ]]; then
		checkpoint_root root "$before"
		# The agent worked in another folder than the one that is there now.
		if pins_folder_has_moved "$root"; then before=''; fi
	fi
	progress_begin "Saving the closing checkpoint of run $1"
	runs_save_end closing "$before" "$mark"
	progress_stage 'gathering the receipt'
	exec {gathering}< <(receipt_gather "$started")
	runs_record_end "$1" "$before" "$closing" "$mark"
	receipt=$(cat <&"$gathering")
	exec {gathering}<&-
	if runs_any_written_since "$file" "$before"; then overlaps=$(runs_overlaps_until_now "$file"); fi
	runs_update "$1" '.receipt = $receipt[0] | .overlaps = ($overlaps // .overlaps)' --argjson overlaps "$overlaps" --slurpfile receipt /dev/stdin <<<"$receipt"
	progress_end
	receipt_show "$file" "$damaged" >&2
	pins_warn
	runs_prune
	history_end
}
