#!/usr/bin/env bats
# Runs of the real Claude Code on a terminal, and their undo.

# bats file_tags=slow

load ../support/box
load ../support/model

setup() {
	given_box
	git clone -q "$(make_origin)" .
}

make_origin() {
	git init -q -b main "$BATS_TEST_TMPDIR/origin"
	cp -r "$AIBOX_ROOT/lib" "$BATS_TEST_TMPDIR/origin"
	git -C "$BATS_TEST_TMPDIR/origin" add .
	git -C "$BATS_TEST_TMPDIR/origin" commit -qm first
	echo "$BATS_TEST_TMPDIR/origin"
}

teardown() {
	terminal_stop
}

@test "an agent that is left by Ctrl-C after Ctrl-C has a receipt, and its undo spares the other run's worktree" {
	terminal_start "$AIBOX_ROOT/aibox" run claude -- 'RUN: git rm -qr lib/cmd && git commit -qm one'
	terminal set-option -g remain-on-exit on
	terminal_shows MOCK_DONE 400
	run -0 aibox run claude -- -p 'RUN: git worktree add .trees/two -b two HEAD~ && git -C .trees/two commit --allow-empty -m two' </dev/null
	contains "$output" 'still going in this repository'
	is_closed() {
		terminal send-keys C-c
		terminal_has 'Undo      aibox undo'
	}
	eventually 200 is_closed
	terminal_has Overlaps

	run -0 aibox undo "$(aibox undo --list --json | jq '.[-2].id')" --yes
	contains "$output" 'another worktree has it checked out'
	equals "$(git log --format=%s && git status --short)" $'first\n?? .trees/'
	equals "$(git -C .trees/two log --format=%s && git -C .trees/two status --short)" $'two\nfirst'
}
