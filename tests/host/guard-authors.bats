#!/usr/bin/env bats
# Whether the box or the host made a risky change: the guest acts through the real daemon, and the host directly.

load ../support/common
load ../support/guard
load ../support/share-daemon

setup() {
	given_share
	put .envrc 'use nix'
	put .npmrc x
	given_served_share
	take_baseline
	a_moment
}

teardown() {
	[[ -z ${WATCHER-} ]] || kill "$WATCHER"
	end_served_share
	remove_home
}

# authors_are LINE...: "PATH BY" for each finding, by path.
authors_are() {
	equals "$(reviewed '.risky + .own | sort_by(.path)[] | "\(.path | sub(".*/app/"; "")) \(.by)"' --risky)" "$(printf '%s\n' "$@")"
}

@test "the user's own edits are listed apart, and raise no alarm" {
	put .git/hooks/pre-commit mine
	git config core.fsmonitor mine
	rm .npmrc
	authors_are '.git/config host' '.git/hooks/pre-commit host' '.npmrc host'
	run -0 aibox review
	contains "$output" 'No risky changes.'
	contains "$output" 'Your own changes to such files: 3'
	findings_are
	equals "$(in_library guard/scan guard_notice 2>&1)" ''
	equals "$(aibox status --json | jq -c '.guard | [.risky, .urgent, .findings]')" '[0,0,[]]'

	guest write app/.git/hooks/pre-commit evil
	guest unlink app/.envrc
	authors_are '.envrc box' '.git/config host' '.git/hooks/pre-commit box' '.npmrc host'
	run -1 aibox review
	contains "$output" 'made by the box'
	contains "$(aibox status)" 'pre-commit (by the box)'
	aibox review --accept --yes
	authors_are
}

@test "a file that the guest wrote stays the guest's when the user moves, touches or edits it" {
	guest create app/script evil
	guest create app/other evil
	guest write app/.npmrc evil
	guest mkdir app/tools
	guest create app/tools/tasks.json '{}'
	authors_are '.npmrc box'
	a_moment
	mv script .git/hooks/pre-push
	mv other .envrc
	mv tools .vscode
	touch .git/hooks/pre-push .envrc .vscode/tasks.json
	sed -i 's/evil/still evil/' .npmrc
	authors_are '.envrc box' '.git/hooks/pre-push box' '.npmrc box' '.vscode/tasks.json box'
}

@test "the guest's move of the user's folder, or its write through another name, is the guest's" {
	put settings/tasks.json '{}'
	guest rename app/settings app/.vscode
	guest link app/.npmrc app/other-name
	authors_are '.vscode/tasks.json box'
	guest write app/other-name evil
	authors_are '.npmrc box' '.vscode/tasks.json box'
}

@test "a file that the guest once changed is the user's again after that was accepted" {
	guest write app/.envrc 'use flake'
	aibox review --accept --yes
	a_moment
	echo 'export MINE=1' >>.envrc
	authors_are '.envrc host'
}

@test "what the user's git checks out of the guest's objects is the box's, and the user's own commit is not" {
	local id object
	id=$(echo evil | git hash-object -w --stdin)
	object=app/.git/objects/${id:0:2}/${id:2}
	mv "$SHARE/$object" "$SHARE/app/made"
	guest rename app/made "$object"
	a_moment
	git cat-file blob "$id" >.envrc
	put .npmrc mine
	git add .npmrc
	authors_are '.envrc box' '.npmrc host'

	id=$(echo packed | git hash-object -w --stdin)
	echo "$id" | git pack-objects -q --stdout >"$HOME/new.pack"
	git index-pack -o made.idx "$HOME/new.pack" >/dev/null
	guest rename app/made.idx app/.git/objects/pack/pack-1.idx
	a_moment
	put justfile packed
	authors_are '.envrc box' '.npmrc host' 'justfile box'
}

@test "where the journal is incomplete, a change counts as the box's, and review says so" {
	put .git/hooks/pre-commit mine
	authors_are '.git/hooks/pre-commit host'
	end_served_share
	rm "$GUARD/../journal/current"
	authors_are '.git/hooks/pre-commit unknown'
	given_served_share
	findings_are 'added app/.git/hooks/pre-commit !'
	run -1 aibox review
	contains "$output" "counted as the box's, since the journal does not cover it"
	a_moment
	put .envrc mine
	authors_are '.envrc host' '.git/hooks/pre-commit unknown'
}

@test "a change is not called the user's where another box can write too, or where it is too large to trace" {
	head -c 2M /dev/zero >justfile
	put .envrc mine
	authors_are '.envrc host' 'justfile unknown'
	given_box_config other "share: $SHARE"
	in_library guard/scan 'box_paths other; guard_baseline'
	authors_are '.envrc unknown' 'justfile unknown'
}

@test "the watcher counts the guest's change and not the user's" {
	counts() { [[ $(in_library guard/scan 'guard_read live; echo "$GUARD_COUNT of $GUARD_LOADED"') == "$1" ]]; }
	mkdir "$GUARD/live"
	"$AIBOX_ROOT/build/bin/aibox-guard" watch "$GUARD" >/dev/null 3>&- &
	WATCHER=$!
	put .git/hooks/pre-commit mine
	eventually 10 counts '0 of 1'
	guest create app/.git/hooks/pre-push evil
	eventually 10 counts '1 of 2'
}
