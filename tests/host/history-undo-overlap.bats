# Runs that overlap, branches and worktrees.

load ../support/common
load ../support/snapshot

setup() {
	given_home
	given_stopped_box
	given_repository app
}

teardown() {
	remove_stopped_box
}

# overlapping FOLDER SCRIPT OTHER_FOLDER OTHER_SCRIPT: run 2 begins and ends while run 1 is going.
overlapping() {
	export -f agent_run in_library
	OTHER_FOLDER=$SHARE/$3 OTHER_SCRIPT=$4 agent_run "$1" "$2"'; agent_run "$OTHER_FOLDER" "$OTHER_SCRIPT"'
}

# commit_of NAME: a script that commits a file of that name.
commit_of() {
	echo "echo $1 >$1; git add $1; git commit -qm $1"
}

subjects() {
	git -C app log --format=%s "$1" | xargs
}

# is_clean FOLDER...: each is a worktree whose files, index and branch agree.
is_clean() {
	local folder
	for folder; do
		run -0 git -C "$folder" status --short --untracked-files=no
		equals "$output" ''
	done
	git -C app fsck --strict --no-dangling
}

@test "the second run is warned, and both receipts and plans name the other" {
	run -0 overlapping app 'echo one >a.txt' app 'echo two >b.txt'
	contains "$output" 'warning: still going in this repository: run 1 (claude)'
	[[ $output == *'Run 2 ('*'Overlaps  run 1 (claude)'*'Run 1 ('*'Overlaps  run 2 (claude)'* ]]
	run -0 aibox undo 1 --dry-run
	[[ $output == *'Overlaps  run 2 (claude)'*'replace   app/b.txt'* ]]
	equals "$(aibox undo 2 --dry-run --json | jq -c .run.overlaps)" '[{"box":"default","id":1,"what":"claude"}]'
}

@test "runs in other repositories, or one after the other, do not overlap" {
	given_repository app-two
	run -0 overlapping app true app-two true
	lacks "$output" 'still going'
	agent_run app true
	equals "$(aibox undo --list --json | jq -c 'map(.overlaps)')" '[[],[],[]]'
}

@test "a run of another box in the same folder overlaps too" {
	given_box_config second "share: \"$SHARE\""
	export -f agent_run in_library
	run -0 agent_run app 'AIBOX_BOX=second agent_run . true'
	contains "$output" "still going in this repository: run 1 (claude) of box 'default'"
	contains "$output" "Overlaps  run 1 (claude) of box 'second'"
}

@test "receipt and plan name each branch that moves, packed or not" {
	git -C app branch old
	git -C app branch still
	first=$(git -C app rev-parse --short=7 HEAD)
	run -0 agent_run app "$(commit_of one); git branch -qD old; git branch 'fix/é'; git pack-refs --all"
	contains "$output" 'Branches  fix/é (new), main (moved), old (deleted)'
	second=$(git -C app rev-parse --short=7 HEAD)
	run -0 aibox undo --yes
	contains "$output" "  delete    branch fix/é of app/.git/, at $second
  move      branch main of app/.git/ from $second to $first
  restore   branch old of app/.git/, at $first"
	lacks "$output" still
	equals "$(git -C app for-each-ref --format='%(refname:short) %(subject)' | xargs)" 'main first old first still first'
}

@test "the other run's worktree stays, with its files and its branch" {
	overlapping app "$(commit_of one)" app "git worktree add -q .trees/two -b two HEAD~; cd .trees/two; $(commit_of two); echo draft >draft"
	(cd app/.trees/two && bash -c "$(commit_of later)")
	run -0 aibox undo 1 --force --yes
	contains "$output" 'leave     branch two of app/.git/: another worktree has it checked out'
	equals "$(subjects main), $(subjects two), $(cat app/.trees/two/draft)" 'first, later two first, draft'
	is_clean app app/.trees/two
}

@test "a worktree beside the repository keeps its branch, and its run counts as overlapping" {
	git -C app worktree add -q ../beside -b beside
	run -0 overlapping app "$(commit_of one)" beside "$(commit_of two)"
	contains "$output" 'still going in this repository: run 1'
	contains "$output" "Uncovered this worktree's commits"
	aibox undo 1 --yes
	equals "$(subjects main), $(subjects beside)" 'first, two first'
	is_clean app beside
}

@test "a run in a nested worktree is undone there, and the main one is left" {
	git -C app worktree add -q .trees/one -b one
	overlapping app/.trees/one "$(commit_of one)" app "$(commit_of two); echo draft >b.txt"
	aibox undo 1 --yes
	equals "$(subjects one), $(subjects main), $(cat app/b.txt)" 'first, two first, draft'
	is_clean app/.trees/one
	aibox undo 1 app/b.txt --yes
	is_clean app
}

@test "a branch that was checked out after the run stays, also in a rebase or when it is packed" {
	agent_run app "git switch -qc fix; $(commit_of one); git switch -q main; git pack-refs --all"
	git -C app worktree add -q "$HOME/mine" fix
	run -0 --separate-stderr aibox undo 1 --dry-run --json
	equals "$(jq -c '.folders[0].branches | map(select(.reason == null))' <<<"$output")" '[]'
	GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git -C "$HOME/mine" rebase -qi HEAD~
	aibox undo 1 --yes
	equals "$(subjects fix)" 'one first'

	git -C app worktree remove --force "$HOME/mine"
	aibox undo 1 --yes
	equals "$(git -C app branch --format='%(refname:short)')" main
}

@test "a worktree that a lone run made goes with it, and one that it deleted comes back" {
	git -C app worktree add -q .trees/old -b old
	agent_run app "git worktree remove .trees/old; git worktree add -q .trees/new -b new; cd .trees/new; $(commit_of one)"
	aibox undo --yes
	equals "$(git -C app branch --format='%(refname:short)' | xargs) $(ls app/.trees) $(ls app/.git/worktrees)" 'main old old old'
	is_clean app app/.trees/old
}
