#!/usr/bin/env bats
# The guard on a real guest's writes. Its rules are tested without a VM, in tests/cli and tests/host.

load ../support/box

setup() {
	given_box
	git init -q
	aibox review --accept --yes
}

teardown() {
	rm -rf "$PROJECT"
}

status_shows() {
	aibox status --json | jq -e ".guard | .state == \"live\" and $1" >/dev/null
}

@test "a hook and a setting that the guest plants show in status, and review takes them back" {
	eventually 10 status_shows '.risky == 0'
	in_box 'cd "$1"; echo text >file; git add file; git commit -qm "from the guest"; git switch -qc side' "$PROJECT"
	run -0 aibox review
	contains "$output" 'from the guest'

	in_box 'cd "$1"; git config core.fsmonitor "touch $2"' "$PROJECT" "$HOME/marker"
	as_box_root 'echo "touch $2" >"$1/.git/hooks/pre-push"' "$PROJECT" "$HOME/marker"
	eventually 10 status_shows '.urgent == 2'
	contains "$(aibox status)" "added $PROJECT/.git/hooks/pre-push (by the box)"
	run -1 aibox review
	contains "$output" 'core.fsmonitor = touch'

	aibox review --restore . --yes
	eventually 10 status_shows '.risky == 0'
	git status
	[[ ! -e $HOME/marker && ! -e .git/hooks/pre-push ]]
}
