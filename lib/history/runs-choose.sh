# Which run "aibox undo" means when it is given no number. It stays in the current repository and box, and where
# there is any doubt it asks for the number.

use history/checkpoint-restore history/folder history/runs-live history/runs-overlap history/store

# The folders that the user may mean, of those that have had a run. $scope is what a run started here would cover,
# or "" outside the box's writable folders.
# shellcheck disable=SC2016 # For jq.
RUNS_MEANT_JQ='
	def around: map(select(.folder as $folder | $here | within($folder)));
	def nearest: if $gone then max_by(.folder | length) else .[-1] end | values | .folder;
	def meant:
		if $scope == "" then [map(select(.called_from == $here))[-1] | values | .folder]
		elif $in_repository then [around | map(select(.folder | within($scope))) | nearest]
		else (around + map(select(.folder | within($here))) | sort_by(.id))
			| if (.[-1:] | around) != [] then [around | nearest] else map(.folder) | unique end
		end;'

# runs_choose VARIABLE: the newest run here that is not undone, or dies. A run that changed nothing is passed over only
# on the way back from a later one, since the user may want back something of it that no checkpoint covers.
runs_choose() {
	local scope='' in_repository=false answer chosen_id
	if runs_scope "$CALLER_DIR"; then
		scope=$RUN_ROOT${RUN_SCOPE:+/$RUN_SCOPE}
		if [[ -e $scope/.git ]]; then in_repository=true; fi
	fi
	# shellcheck disable=SC2016 # For jq.
	answer=$(history_query runs "$RUNS_MEANT_JQ"'
		map(select(.kind == "run")) | meant as $folders | map(select(.folder | IN($folders[])))
		| if ($folders | length) > 1 then "several", (group_by(.folder)[][-1] | run_title)
		else .[-1].id as $newest | map(select(.undone_by == null and (.id == $newest or (changed_nothing | not))))[-1].id // "none" end' \
		--arg here "$CALLER_DIR" --arg scope "$scope" --argjson in_repository "$in_repository" --argjson gone "$CALLER_DIR_IS_GONE")
	chosen_id=${answer%%$'\n'*}
	case $chosen_id in
	several) die "several folders below this one have had runs; the newest of each is:" "${answer#*$'\n'}" \
		"go to one, or give a number: $(box_command undo RUN)" ;;
	none) runs_refuse_none "$scope" ;;
	esac
	[[ -n $NAMED_BOX ]] || runs_refuse_if_newer_elsewhere "$chosen_id"
	printf -v "$1" '%s' "$chosen_id"
}

# runs_refuse_none SCOPE
runs_refuse_none() {
	local advice
	advice="a run of another folder needs its number: $(box_command undo --list)"
	[[ -n $1 ]] || die "box '$BOX' has no run left to undo here, since $CALLER_DIR is not one of its writable folders" "$advice"
	die "box '$BOX' has no run left to undo in $1" "$advice"
}

# runs_refuse_if_newer_elsewhere ID: two boxes may share a folder.
runs_refuse_if_newer_elsewhere() {
	local file=$HISTORY/runs/$1.json folder others newer
	IFS= read -rd '' folder < <(jq -j '.folder + "\u0000"' "$file")
	others=$(runs_of_other_boxes "$folder")
	[[ -n $others ]] || return 0
	newer=$(jq -rs --slurpfile run "$file" 'map(select(.kind == "run" and .undone_by == null and .folder == $run[0].folder and
		.created >= $run[0].created)) | max_by(.created) | values | "aibox -b \(.box) undo \(.id)"' <<<"$others")
	[[ -z $newer ]] || die "another box has had a later run in $folder" "undo that one: $newer" "or that of box '$BOX': aibox -b $BOX undo $1"
}

# runs_refuse_if_newer_is_damaged ID: for the loaded run. A record that cannot be read may be a later run's in the same
# repository, unless nothing there has changed since.
runs_refuse_if_newer_is_damaged() {
	local newest now changed=1
	newest=$(history_damaged runs | sort -n | tail -n 1)
	[[ $newest =~ ^[1-9][0-9]{0,8}$ ]] && ((newest > $1)) || return 0
	if [[ -n $RUN_AFTER ]]; then
		checkpoint_look now "$RUN_AFTER"
		changed=$(checkpoint_plan "$RUN_AFTER" "$now" | history_jq 'plan_counts.paths')
		checkpoint_forget "$now"
	fi
	((changed == 0)) || die "run $newest may have been the newest here, and its record cannot be read" \
		"to undo the one before it: $(box_command undo "$1")"
}
