#!/usr/bin/env bats
# Odd repositories on the way out, and forged results on the way in.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts are scripts for the agent.

load ../support/task

setup_file() { given_stand_in_install; }
setup() { given_project; }
teardown() { remove_project; }

round_trip() {
	local branch
	run -0 --separate-stderr aibox task 'cat tracked >copy'
	branch=$(aibox tasks fetch "$output")
	equals "$(git show "$branch:copy")" "$(<tracked)"
	equals "$(git rev-parse "$branch~")" "$(git rev-parse HEAD)"
}

@test "a linked worktree of a shallow clone works, outside every share" {
	commit_file tracked second
	git clone -q --depth 1 "file://$PROJECT" "$HOME/shallow"
	git -C "$HOME/shallow" worktree add -q "$HOME/linked"
	cd "$HOME/linked"
	round_trip
}

@test "SHA-256 works, and a submodule or a large file that the repository lacks is named" {
	git init -q --object-format=sha256 "$HOME/share/new"
	cd "$HOME/share/new"
	commit_file .gitattributes '*.bin filter=lfs'
	printf '%s\n' 'version https://git-lfs.github.com/spec/v1' "oid sha256:$(printf %064d 7)" 'size 10' >absent.bin
	git add absent.bin
	git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),vendored"
	commit_file tracked first
	round_trip
	contains "$stderr" 'the submodule vendored is left empty'
	contains "$stderr" 'lacks 1 file of Git LFS'
	equals "$(task_fact "$output" .host.files)" 1
}

@test "a partial clone that lacks the commit's files says so, and else passes on the history that it has" {
	commit_file tracked second
	git config uploadpack.allowFilter true
	git clone -q --filter=blob:none "file://$PROJECT" "$HOME/partial"

	run -1 aibox task -C "$HOME/partial" --from HEAD~ true

	contains "$output" 'in a partial clone, check that commit out once'

	run -0 --separate-stderr aibox task -C "$HOME/partial" --history 'git log --format=%s >log'
	equals "$(git -C "$HOME/partial" show "$(aibox tasks fetch "$output"):log")" $'second\nfirst'
}

@test "a repository in the share runs nothing on the host, and leads to no other repository" {
	printf '#!/bin/sh\ntouch "%s"\n' "$HOME/ran" | tee .git/hooks/reference-transaction >.git/monitor
	chmod +x .git/hooks/reference-transaction .git/monitor
	git config core.fsmonitor .git/monitor
	run -0 --separate-stderr aibox task 'echo x >new'
	aibox tasks fetch "$output"
	[[ ! -e $HOME/ran ]]
	git branch other
	[[ -e $HOME/ran ]]

	git clone -q . "$HOME/private"
	mkdir "$HOME/share"/{pointer,link}
	echo "gitdir: $HOME/private/.git" >"$HOME/share/pointer/.git"
	ln -s "$HOME/private/.git" "$HOME/share/link/.git"
	for folder in pointer link; do
		run -1 aibox task -C "$HOME/share/$folder" true
		contains "$output" 'must have its git folder in that share too'
	done
}

@test "fetch writes nothing in a worktree outside the share, whatever links the guest left in its git folder" {
	local id log
	git worktree add -q "$HOME/outside"
	id=$(aibox task -C "$HOME/outside" 'echo x >new')
	log=$PROJECT/.git/logs/refs/heads/aibox/task-${id##*/}
	mkdir -p "${log%/*}"
	ln -s "$HOME/outside/tracked" "$log"
	run aibox tasks fetch "$id"
	equals "$(<"$HOME/outside/tracked")" first
	equals "$status" 1

	rm "$log"
	equals "$(git show "$(aibox tasks fetch "$id"):new")" x
}

# forge TIP [HEADER_LINE...]: a bundle of OBJECTS, by default all that are new in TIP.
forge() {
	printf '%s\n' '# v2 git bundle' "-$(git rev-parse main)" "$1 refs/heads/$BRANCH" "${@:2}" ''
	echo "${OBJECTS:-$(git rev-list --objects "$1" ^main)}" | git pack-objects -q --stdout
}

# commit_with NAME MODE: prints a commit on main that holds only that entry.
commit_with() {
	git commit-tree -p main -m forged "$(printf '%s blob %s\t%s\n' "${2:-100644}" "$(echo x | git hash-object -w --stdin)" "$1" | git mktree)"
}

# fetch_refuses REASON: stdin is the result.
fetch_refuses() {
	[[ -L $BUNDLE ]] || cat >"$BUNDLE"
	run -1 aibox tasks fetch "$BRANCH"
	contains "$output" "the result was refused: $1"
}

@test "fetch refuses a link, a '..' name, an extra ref, a corrupt object and a foreign history" {
	run -0 --separate-stderr aibox task 'echo x >new'
	BUNDLE=$output/result.bundle BRANCH=aibox/task-${output##*/}
	local before good
	before=$(repository_state)
	git clone -q . "$HOME/forge"
	cd "$HOME/forge"
	good=$(commit_with fine)
	forge "$good" >"$HOME/good"

	ln -sf "$HOME/good" "$BUNDLE"
	fetch_refuses 'it is not a plain file'
	rm "$BUNDLE"
	forge "$(commit_with ..)" | fetch_refuses 'it holds a corrupt or malformed object'
	forge "$(commit_with .Git)" | fetch_refuses 'it holds a corrupt or malformed object'
	forge "$(commit_with .gitmodules 120000)" | fetch_refuses 'it holds a corrupt or malformed object'
	{ head -c -30 "$HOME/good" && printf '%030d' 0; } | fetch_refuses 'it holds a corrupt or malformed object'
	OBJECTS=$good forge "$good" | fetch_refuses 'it holds a corrupt or malformed object'
	forge "$good" "$good refs/heads/main" | fetch_refuses "it holds a ref other than $BRANCH"
	BRANCH=main forge "$good" | fetch_refuses "it holds a ref other than $BRANCH"
	forge "$(git commit-tree -m alone "$good^{tree}")" | fetch_refuses 'its branch does not build on the commit that it was given'
	truncate -s 2049M "$BUNDLE"
	run -1 aibox tasks fetch "$BRANCH"
	contains "$output" 'larger than 2.0G'
	cd "$PROJECT"
	equals "$(repository_state)" "$before"

	cp "$HOME/good" "$BUNDLE"
	git branch "$BRANCH"
	run -1 aibox tasks fetch "$BRANCH"
	contains "$output" 'already, with other commits'
	git branch -qD "$BRANCH"
	aibox tasks fetch "$BRANCH"
	equals "$(git rev-parse "$BRANCH")" "$good"
}

@test "a result that is refused as it leaves the guest fails the task, and its disk is kept" {
	tar -C / -cf "$HOME/forged" etc/passwd

	run -1 --separate-stderr aibox task 'echo x >new'

	equals "$(task_fact "$output" '[.state, .host.work, .guest.status]')" '["failed","refused",0]'
	contains "$stderr" 'the result was refused: it is not a'
	[[ ! -e $output/result.bundle && -n $(boxes_left) ]]
	aibox tasks clean "$output" --yes
	equals "$(ls -A "$TASKS")" ''
	equals "$(boxes_left)" ''
}
