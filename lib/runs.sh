# shellcheck shell=bash
# Runs: each "aibox run" has a checkpoint of its repository from its start, and one from its end.
# An undo is recorded as a run too, which is how it can be undone.

use checkpoint-restore config folders lines

# runs_update FILTER [JQ ARGUMENT...]: changes the record in RUN_FILE.
runs_update() {
	history_commit "$RUN_FILE" history_jq "checked | $1" "${@:2}" "$RUN_FILE"
}

# runs_scope HOST_FOLDER: sets RUN_ROOT, and RUN_SCOPE to its repository's path below that, or else
# to its own. A submodule or a nested worktree counts as the repository that holds its commits.
runs_scope() {
	local roots folder nearest=
	checkpoint_roots roots
	for RUN_ROOT in "${roots[@]}"; do
		path_within "$1" "$RUN_ROOT" || continue
		folder=$1/
		while folder=${folder%/*} && [[ -n $folder ]] && path_within "$folder" "$RUN_ROOT"; do
			[[ ! -L $folder/.git ]] || continue
			if [[ -d $folder/.git ]]; then nearest=$folder && break; fi
			[[ ! -f $folder/.git ]] || nearest=${nearest:-$folder}
		done
		nearest=${nearest:-$1}
		nearest=${nearest#"$RUN_ROOT"}
		RUN_SCOPE=${nearest#/}
		return 0
	done
	return 1
}

# runs_record ID KIND FOLDER HARNESS BEFORE REASON [UNDOES]
runs_record() {
	local owner
	process_identity owner $$
	printf '{"version":1,"id":%s,"created":%s,"ended":null,"undoes":%s,"undone_by":null,"after":null,"files":null,' \
		"$1" "$EPOCHSECONDS" "${7:-null}"
	json_members kind "$2" folder "$3" harness "$4" before "$5" reason "$6" owner "$owner"
	printf '}\n'
}

# runs_add KIND FOLDER HARNESS BEFORE REASON [UNDOES]: sets RUN_ID and RUN_FILE.
runs_add() {
	local file
	RUN_ID=1
	for file in "$HISTORY"/runs/*.json; do
		if [[ $file =~ /([1-9][0-9]*)\.json$ ]] && ((BASH_REMATCH[1] >= RUN_ID)); then RUN_ID=$((BASH_REMATCH[1] + 1)); fi
	done
	RUN_FILE=$HISTORY/runs/$RUN_ID.json
	history_commit "$RUN_FILE" runs_record "$RUN_ID" "$@"
}

# The runs whose agent has outlived the command that started it, and may have been attached to again.
runs_of_agents() {
	local records=("$BOX_RUN"/agents/*.run) record detached=''
	((${#records[@]})) && vm_running || return 0
	use sessions
	! link_is_up || detached=$(detached_agents)
	for record in "${records[@]}"; do
		record=${record##*/}
		record=${record%.run}
		if ! link_is_up || process_alive "agents/$record" || has_line "$detached" "$record"; then
			printf ' %s ' "$(<"$BOX_RUN/agents/$record.run")"
		fi
	done
}

# The IDs of the runs that are still going, as a JSON array.
runs_live() {
	local open id owner identity agents live=
	open=$(history_query runs '.[] | select(.ended == null) | "\(.id) \(.owner)"')
	[[ -z $open ]] || agents=$(runs_of_agents)
	while read -r id owner && [[ -n $id ]]; do
		process_identity identity "${owner%% *}" || identity=
		[[ $identity != "$owner" && $agents != *" $id "* ]] || live+=${live:+,}$id
	done <<<"$open"
	printf '[%s]\n' "$live"
}

runs_list_json() {
	local live
	history_paths
	live=$(runs_live)
	history_query runs 'map(run_view($live))' --argjson live "$live"
}

# Undos, runs that changed files and runs that did not are counted apart, so that none pushes out another kind.
runs_prune() {
	local records=("$HISTORY"/runs/*.json) live ids id
	((${#records[@]} > CONFIG['snapshots.keep'])) || return 0
	live=$(runs_live)
	ids=$(history_query runs 'map(select(.id | IN($live[]) | not)) | group_by([.kind, .before == null or .files.paths == 0])[] | .[:-$keep][].id' \
		--argjson live "$live" --argjson keep "${CONFIG['snapshots.keep']}")
	for id in $ids; do history_drop runs "$id"; done
	[[ -z $ids ]] || history_collect_checkpoints
}

# runs_begin HOST_FOLDER HARNESS: sets RUN_ID, or dies if there is no cover and the user wants one. Needs config_load.
runs_begin() {
	local folder=$1 before='' reason=read-only
	history_begin
	history_warn_unfinished
	if runs_scope "$folder"; then
		checkpoint_new before '' "$RUN_ROOT" ${RUN_SCOPE:+"$RUN_SCOPE"}
		checkpoint_folder folder "$before"
		# shellcheck disable=SC2034 # Read by lib/checkpoint.sh.
		DRAFTS=("$before")
		checkpoint_capture "${CONFIG['snapshots.share-limit']}"
		vm_resume
		checkpoint_warn
		reason=${CHECKPOINT_FAULT[$before]-}
	fi
	if [[ -n $before && -n $reason ]]; then
		checkpoint_forget "$before"
		before=
		history_end
		confirm "Run $2 anyway, with no way to undo what it does?" || die 'nothing was started'
		history_begin
	fi
	runs_add run "$folder" "$2" "$before" "$reason"
	history_end
}

# runs_close BEFORE: records how the run in RUN_FILE left its folder. The guest may be paused already.
runs_close() {
	local after='' files=null plan
	if [[ -n $1 ]]; then
		checkpoint_draft after "$1"
		if [[ -n ${RESUMER-} ]]; then checkpoint_drafts last -1; else checkpoint_capture "${CONFIG['snapshots.share-limit']}"; fi
		vm_resume
	fi
	# Without the files, the list alone still tells what the run changed and what has changed since.
	if [[ -n $after && -n ${CHECKPOINT_FAULT[$after]-} ]] && ! mv -T -- "$HISTORY/checkpoints/$after"/{scan,manifest} 2>/dev/null; then
		checkpoint_forget "$after"
		after=
	fi
	if [[ -n $after ]]; then
		plan=$(checkpoint_plan "$1" "$after")
		files=$(history_jq plan_counts -c <<<"$plan")
	fi
	runs_update '.ended = (now | ceil) | .files = $files | .after = (if $after == "" then null else $after end)' \
		--arg after "$after" --argjson files "$files"
}

# runs_end RUN_ID: prints the receipt on stderr.
runs_end() {
	local facts started before receipt
	use receipt
	history_paths
	RUN_FILE=$HISTORY/runs/$1.json
	if [[ ! -f $RUN_FILE ]]; then
		warn "the record of run $1 is gone, so it has no receipt"
		return 0
	fi
	history_begin
	facts=$(history_jq 'checked | "\(.created) \(.before // "")"' -r "$RUN_FILE")
	read -r started before <<<"$facts"
	runs_close "$before"
	receipt=$(receipt_gather "$started")
	runs_update '.receipt = $receipt[0]' --slurpfile receipt /dev/stdin <<<"$receipt"
	receipt_show "$RUN_FILE"
	runs_prune
	history_end
}
