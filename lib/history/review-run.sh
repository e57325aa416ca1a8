# One run's diff. It is read from the run's two checkpoints, so nothing that happened before or after is in it.

use base/confined base/progress settings/boxes settings/read vm/pause guard/commits guard/review history/authors
use history/begin history/checkpoint history/checkpoint-restore history/folder history/runs

# review_run ID JSON [PATH...]
review_run() {
	local paths path options=() present='' plan
	runs_check_number "$1"
	box_select
	config_load
	have git || die 'git is not installed' 'install it: aibox setup packages'
	review_make_work_folder
	history_begin
	runs_load "$1"
	[[ -n $RUN_BEFORE ]] || die "run $1 started with no checkpoint, so it has no diff" "see all that has changed: $(box_command review)"
	runs_resolve_paths paths "${@:3}"
	for path in "${paths[@]}"; do options+=(--only "$path"); done
	[[ -n $RUN_AFTER ]] || review_run_save_present present "$1"
	plan=$(review_run_plan "${RUN_AFTER:-$present}" "${options[@]}")
	runs_require_known_paths "$1" "$plan"
	printf '%s\n' "$RUN_VIEW" "$plan" >"$REVIEW_WORK/run"
	review_run_parts "${RUN_AFTER:-$present}" "$plan" "${options[@]}" >"$REVIEW_WORK/parts"
	[[ -z $present ]] || checkpoint_forget "$present"
	history_end
	review_run_show "$2"
}

# review_run_save_present VARIABLE ID: a passing checkpoint, in place of the end that the run lacks.
review_run_save_present() {
	local root lines
	checkpoint_root root "$RUN_BEFORE"
	checkpoint_is_shared "$RUN_BEFORE" || die "run $2 has no recorded end, and $root is no longer a folder of box '$BOX'"
	checkpoint_new_like "$1" "$RUN_BEFORE"
	progress_begin 'Reading the files as they are now'
	checkpoint_capture "${CONFIG['snapshots.share-limit']}" "${!1}"
	[[ -n ${CHECKPOINT_FAULT[${!1}]-} ]] || authors_record "$RUN_BEFORE" "${!1}" "$RUN_MARK"
	vm_resume
	progress_end
	if authors_are_known "${!1}"; then
		warn "run $2 has no recorded end, so this is every change that the box has made since its start"
	else
		warn "run $2 has no recorded end, so this is every change since its start, yours too"
	fi
	[[ -n ${CHECKPOINT_FAULT[${!1}]-} ]] || return 0
	checkpoint_explain lines "${!1}"
	die "the present files cannot be compared: ${lines[0]}" "${lines[@]:1}"
}

# review_run_plan AFTER [OPTION...]: this needs no share, so it works for a folder that has gone.
review_run_plan() {
	local words plan
	checkpoint_plan_words words "$RUN_BEFORE" "$@"
	plan=$(checkpoint_confined -- plan "${words[@]}")
	plan=$(checkpoint_with_host "$RUN_BEFORE" "$plan")
	plan_mark_risky "$plan"
}

# review_run_parts AFTER PLAN [OPTION...]: in the form that lib/guard/confined-git.sh describes.
review_run_parts() {
	local sides words
	if [[ ! -d $HISTORY/checkpoints/$1/tree ]]; then
		printf '\n::problem\n    %s\n' "of the run's end there is only a list of the files, so there is no diff"
		return
	fi
	checkpoint_new_like sides "$RUN_BEFORE"
	checkpoint_plan_words words "$RUN_BEFORE" "$1" "${@:3}"
	checkpoint_confined --chdir "/checkpoints/$sides" -- sides "${words[@]}"
	confined --any-mode --read "$HISTORY/checkpoints/$sides" /sides --read "$AIBOX_ROOT/lib/guard/confined-git.sh" /aibox/review \
		--chdir /sides -- bash /aibox/review diff_sides </dev/null
	checkpoint_forget "$sides"
	(($# > 2)) || review_run_commits "$1" "$2"
}

# review_run_commits AFTER PLAN: those that the end has and the start had not, in each repository whose git data changed.
# shellcheck disable=SC2034 # The repositories are passed by name.
review_run_commits() {
	local root repositories sides='' start=$HISTORY/checkpoints/$RUN_BEFORE/tree end=$HISTORY/checkpoints/$1/tree
	checkpoint_root root "$1"
	mapfile -d '' repositories < <(history_jq '.host as $host | [.changes[] | select(.change != "deleted") | .git | values | "\($host)/\(.)"] |
		unique[] | select(endswith("/.git")) | .[:-5] | ., shown | . + "\u0000"' -j <<<"$2")
	if [[ -e ${start%/*}/base || -e ${end%/*}/base ]]; then
		checkpoint_new_like sides "$RUN_BEFORE"
		checkpoint_confined --chdir "/checkpoints/$sides" -- git-sides "/checkpoints/$RUN_BEFORE" "/checkpoints/$1"
		start=$HISTORY/checkpoints/$sides/git-a end=$HISTORY/checkpoints/$sides/git-b
	fi
	review_tips repositories --read "$start" "$root" >"$REVIEW_WORK/accepted"
	review_git repositories "$REVIEW_WORK/accepted" --read "$end" "$root" -- commits
	[[ -z $sides ]] || checkpoint_forget "$sides"
}

# review_run_show JSON
review_run_show() {
	local colour=false
	# shellcheck disable=SC2016 # For jq.
	helper guard visible <"$REVIEW_WORK/parts" | review_jq 'run_document($box; $run[0]; $run[1] | del(.unknown))' --raw-input --slurp \
		--compact-output --slurpfile run "$REVIEW_WORK/run" --arg box "$BOX" >"$REVIEW_WORK/document"
	if $1; then
		cat -- "$REVIEW_WORK/document"
		return
	fi
	if [[ -t 1 ]]; then colour=$FANCY; fi
	history_jq '(.run | run_title + ", " + (.started | age), overlap_line($box), gone_line, elsewhere_line, journal_line, (.receipt | values | risky_line($aibox))),
		(.folders[0] | .changes |= map(select(.change != "touched")) | plan_lines("since"; null) // "No covered file changed.")' \
		-r --arg box "$BOX" --arg aibox "$(box_command)" "$REVIEW_WORK/document" | helper guard visible >"$REVIEW_WORK/text"
	REVIEW_COLOUR=$colour review_jq show_run --raw-output <"$REVIEW_WORK/document" >>"$REVIEW_WORK/text"
	review_page "$REVIEW_WORK/text"
}
