#!/usr/bin/env bats
# A share that is renamed, moved to another disk, or exchanged for another folder.
# shellcheck disable=SC2030,SC2031 # Each test has a SHARE of its own.

load ../support/common
load ../support/guard
load ../support/snapshot

# An accepted file, a snapshot, and a run that leaves an unreviewed hook and commit.
setup() {
	given_home
	given_stopped_box
	given_repository app
	put app/.envrc 'use nix'
	put app/.npmrc 'fund=false'
	take_baseline
	aibox snapshot create first
	agent_run app 'mkdir .git/hooks; echo evil >.git/hooks/pre-push; rm .npmrc; echo changed >a.txt; git commit -qam unreviewed'
	cd "$HOME" || return
	OLD=$SHARE SHARE="$HOME/new \"name\""
}

teardown() { remove_stopped_box; }

nothing_was_accepted() {
	contains "$(findings)" 'added app/.git/hooks/pre-push !'
	contains "$(reviewed '.repositories[].commits[].message')" unreviewed
}

all_has_moved() {
	findings_are 'added app/.git/hooks/pre-push !' 'removed app/.npmrc'
	equals "$(reviewed '.repositories[].commits[].message')" unreviewed
	equals "$(aibox snapshot diff first --json | jq -r '.folders[].host')" "$SHARE"
	equals "$(aibox snapshot list --json | jq -r '.[0].folders[].host')" "$SHARE"
	equals "$(aibox undo --list --json | jq -r '.[0].folder')" "$SHARE/app"
	(cd "$SHARE/app" && aibox undo --yes)
	equals "$(<"$SHARE/app/a.txt")" a
	findings_are
}

@test "findings, commits, runs and snapshots follow a renamed share, and follow it back" {
	mv "$OLD" "$SHARE"
	run -1 aibox review
	contains "$output" 'config set share FOLDER'

	run -0 aibox config set share "$SHARE"

	contains "$output" "now belong to $SHARE"
	contains "$output" "added $HOME/new"
	all_has_moved
	put "$SHARE/app/.envrc" 'use flake'
	aibox review --accept --yes
	mv "$SHARE" "$OLD"
	SHARE=$OLD
	aibox config set share "$SHARE"
	findings_are
	aibox snapshot revert first --share-only --yes
	equals "$(<"$SHARE/app/.envrc")" 'use nix'
}

@test "they follow when the settings are edited by hand, though another folder has the old name" {
	mv "$OLD" "$SHARE"
	mkdir "$OLD"
	given_box_config default "share: '$SHARE'"

	all_has_moved
}

@test "they follow a move to another disk, also from a release that kept no identity" {
	cp -a "$OLD" "$SHARE"
	rm -r "$OLD" "$BOX_DATA"/{guard,history}/folders

	aibox config set share "$SHARE"

	all_has_moved
}

@test "a copy beside the share gets no history and no acceptance, and the share's own are there on return" {
	cp -a "$OLD" "$SHARE"

	run -0 aibox config set share "$SHARE"

	contains "$output" 'do not count as reviewed'
	nothing_was_accepted
	run -1 aibox snapshot revert first --share-only --yes
	SHARE=$OLD
	aibox config set share "$SHARE"
	all_has_moved
}

@test "a fresh clone in the place of a deleted share is not reverted to its snapshots, and its commits are still new" {
	git clone -q "$OLD/app" "$SHARE/app"
	put "$SHARE/app/.git/hooks/pre-push" evil
	rm -r "$OLD"

	run -0 aibox config set share "$SHARE"

	lacks "$output" 'now belong to'
	nothing_was_accepted
	run -1 aibox snapshot revert first --share-only --yes
	equals "$(<"$SHARE/app/a.txt")" changed
}

@test "a renamed mount keeps its findings, and a further mount is accepted aloud" {
	SHARE=$OLD
	put notes/.envrc one
	run -0 aibox config add mounts "{host: $HOME/notes, writable: true}"
	contains "$output" 'accepts it as it is now'
	put notes/.envrc two
	mv notes papers

	aibox config set mounts "[{host: $HOME/papers, writable: true}]"

	contains "$(findings)" "changed $HOME/papers/.envrc"
}

@test "a missing share is not reported as having no findings" {
	mv "$OLD" "$SHARE"

	run -1 in_library guard/scan guard_findings_json
	contains "$output" 'which is missing'
	run -0 in_library guard/scan guard_notice
	contains "$output" 'which is missing'
}
