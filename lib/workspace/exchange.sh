# Commits between a workspace and the user's repository. All need workspace_select.

use settings/read box/lifecycle fork/ask-guest fork/give fork/record fork/repository fork/result

workspace_leftover_title() {
	printf 'Uncommitted work of workspace %s' "${FORK[title]}"
}

# workspace_collect look|commit: the guest's work, checked, as fork_check leaves it. FORK_TIP is empty if there is none.
# services/guest/clone says what each mode does with uncommitted work.
workspace_collect() {
	local left_out
	box_start
	config_load
	trap fork_tidy EXIT
	fork_receive fork_guest "$FORK_TRANSFER_SECONDS" clone pack "$1" "$(workspace_leftover_title)" ||
		fork_fail_with_complaint "$FORK_WORDS did not hand over its work" "look into it: aibox -w ${FORK[title]}"
	left_out=$(sed -n 's/^error: //p' "$FORK_WORK/complaint")
	[[ -z $left_out ]] || warn "$FORK_WORDS says that it has left some uncommitted work out:" "$left_out"
	if [[ -s $FORK_WORK/received ]]; then fork_check "$FORK_WORK/received" || workspace_refuse; else fork_forget_tip; fi
}

workspace_refuse() {
	die "$FORK_WORDS: $(fork_refusal)" 'your repository is unchanged' "look into it: aibox -w ${FORK[title]}"
}

workspace_fetch() {
	workspace_collect commit
	[[ -n $FORK_TIP ]] || die "$FORK_WORDS has nothing that your repository lacks"
	fork_receive_large_files || workspace_refuse
	fork_update '.host += $facts[0]' --slurpfile facts "$FORK_WORK/out/facts.json"
	fork_import "bring them in, then fetch again: aibox workspace sync ${FORK[title]}"
	rm -rf -- "$FORK_DIR/lfs"
}

# workspace_find_own_commits VARIABLE: the tip of the workspace's branch on the host, if the user has added to it.
workspace_find_own_commits() {
	fork_in_repository --read -- branch_tip "$FORK_BRANCH" || fork_repository_fail
	[[ -n ${FORK[tips]} && $FORK_SAID =~ ^[0-9a-f]+$ && " ${FORK[tips]} " != *" $FORK_SAID "* ]] || FORK_SAID=
	printf -v "$1" '%s' "$FORK_SAID"
}

# workspace_sync [REF]: REF is followed from then on.
workspace_sync() {
	local commit follows own others known='' status=0
	fork_open_repository "${FORK[repository]}"
	fork_resolve commit follows "${1:-${FORK[follows]}}"
	workspace_find_own_commits own
	others=$own
	# A clone that had no history stops being shallow, so it needs that of its first commit too.
	if [[ ${FORK[history]} == true ]]; then known=${FORK[base]}; else others+=" ${FORK[base]}"; fi
	trap 'rm -rf -- "$FORK_WORK/given"' EXIT
	fork_pack "$commit" true "$known" "$others"
	box_start
	fork_give take || fork_fail_with_complaint "$FORK_WORDS did not take the new commits"
	fork_update '. + {$base, $follows, history: true}' --arg base "$commit" --arg follows "$follows"
	fork_load
	fork_guest "$FORK_TRANSFER_SECONDS" clone merge "$(workspace_leftover_title)" ${own:+"$own"} "$commit" </dev/null 2>&1 |
		fork_keep_complaint || status=$?
	((status != 3)) || fork_fail_with_complaint "the merge has conflicts, which are left in $FORK_WORDS" \
		"have the agent resolve them: aibox run -w ${FORK[title]}" "or give the merge up: aibox exec -w ${FORK[title]} git merge --abort"
	((status == 0)) || fork_fail_with_complaint "$FORK_WORDS has the new commits, but could not merge them"
	note "${FORK_WORDS^} has all of ${follows#refs/heads/} (${commit:0:12})${own:+, and your commits on $FORK_BRANCH}."
}

# Prints a line for each piece of work that only the running workspace has. Most of that is the guest's claim, which
# can cost it nothing but its own work.
workspace_print_unfetched() {
	workspace_collect look
	if [[ -n $FORK_TIP ]]; then
		fork_open_repository "${FORK[repository]}"
		fork_in_repository --read -- keeps_commit "$FORK_TIP" || fork_jq '"\(count(.commits; "commit")) to \(count(.files; "file"))"' -r "$FORK_WORK/out/facts.json"
	fi
	fork_guest "$FORK_ANSWER_SECONDS" clone print_other_work </dev/null 2>/dev/null | head -c 4000 | tr -d '\0'
}
