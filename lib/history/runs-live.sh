# Which runs are still going, and which repository a folder's run covers.

use base/folders base/lines runtime/running vm/link history/checkpoint history/folder history/store

# runs_scope HOST_FOLDER: sets RUN_ROOT, and RUN_SCOPE to its repository's path below that, or else
# to its own. A submodule or a nested worktree counts as the repository that holds its commits.
# shellcheck disable=SC2034 # Read by the callers.
runs_scope() {
	local roots folder nearest=
	checkpoint_list_roots roots
	for RUN_ROOT in "${roots[@]}"; do
		path_within "$1" "$RUN_ROOT" || continue
		folder=$1/
		while folder=${folder%/*} && [[ -n $folder ]] && path_within "$folder" "$RUN_ROOT"; do
			if [[ -L $folder/.git ]]; then continue; fi
			if [[ -d $folder/.git ]]; then nearest=$folder && break; fi
			if [[ -f $folder/.git ]]; then nearest=${nearest:-$folder}; fi
		done
		nearest=${nearest:-$1}
		nearest=${nearest#"$RUN_ROOT"}
		RUN_SCOPE=${nearest#/}
		return 0
	done
	return 1
}

# The runs whose agent has outlived the command that started it, and may have been attached to again.
runs_of_agents() {
	local records=("$BOX_RUN"/agents/*.run) record detached=''
	((${#records[@]})) && vm_running || return 0
	use session/sessions
	if link_is_up; then detached=$(detached_agents); fi
	for record in "${records[@]}"; do
		record=${record##*/}
		record=${record%.run}
		if ! link_is_up || process_alive "agents/$record" || has_line "$detached" "$record"; then
			printf ' %s ' "$(<"$BOX_RUN/agents/$record.run")"
		fi
	done
}

# runs_any_open FILE...: whether one of these records may have no end. Mostly none does, and grep starts far sooner than jq.
runs_any_open() {
	grep -qsE '"ended": ?null' /dev/null "$@"
}

# The IDs of the runs that are still going, as a JSON array.
runs_live() {
	local open='' id owner identity agents live=
	if runs_any_open "$HISTORY"/runs/*.json; then open=$(history_query runs '.[] | select(.ended == null) | "\(.id) \(.owner)"'); fi
	[[ -z $open ]] || agents=$(runs_of_agents)
	while read -r id owner && [[ -n $id ]]; do
		process_identity identity "${owner%% *}" || identity=
		if [[ $identity == "$owner" || $agents == *" $id "* ]]; then live+=${live:+,}$id; fi
	done <<<"$open"
	printf '[%s]\n' "$live"
}
