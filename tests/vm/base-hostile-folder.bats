#!/usr/bin/env bats
# The commands that need a guest, typed among its plants. tests/host/base-hostile-folder.bats has the others.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/box
load ../support/hostile-folder

setup() { given_box; }
teardown() { rm -rf "$PROJECT"; }

@test "exec, cp, shell, run and a new link take no notice of what the guest has planted" {
	local aibox=(among_plants "$AIBOX_ROOT/aibox")
	given_plants "$PROJECT"
	run -0 "${aibox[@]}" tunnel restart
	run -0 "${aibox[@]}" start
	run -0 "${aibox[@]}" status --check
	run -0 "${aibox[@]}" exec pwd
	equals "$output" "$PROJECT"
	run -0 "${aibox[@]}" shell <<<'echo shell >/tmp/planted'
	run -0 "${aibox[@]}" cp box:/tmp/planted copied
	equals "$(<copied)" shell
	run -0 --separate-stderr "${aibox[@]}" run claude -- --version </dev/null
	contains "$output" 'Claude Code'
	contains "$stderr" "(claude) in $PROJECT"
	nothing_planted_ran
}
