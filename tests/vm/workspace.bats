#!/usr/bin/env bats
# Workspaces, and tasks that go on, with real boxes and the real Claude Code. tests/host/workspace.bats has their logic.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts hold scripts for the guest.

# bats file_tags=slow

load ../support/agents
load ../support/task

setup_file() {
	given_model anthropic
}

teardown_file() {
	remove_model
	restore_box_settings
}

setup() {
	git init -q -b main "$SHARE/workspace-$BATS_SUITE_TEST_NUMBER"
	cd "$SHARE/workspace-$BATS_SUITE_TEST_NUMBER" || return
	commit_file tracked first
	: >"$MODEL_LOG"
}

teardown() {
	local id
	terminal_stop
	for id in $(aibox workspace list --json | jq -r '.[].id'); do aibox workspace remove "$id" --yes; done
	for id in $(aibox tasks list --json | jq -r '.[].id'); do aibox tasks clean "$id" --yes; done
}

@test "two agents and the user change one file at once, and the user's folder gains two branches and nothing else" {
	local before files name
	aibox -b default shutdown
	aibox workspace create one 3>&-
	aibox workspace create two 3>&-
	echo user >tracked
	before=$(repository_state) files=$(repository_state | grep -v ' \./\.git/')

	aibox run -w one -- --print 'RUN: echo one >tracked; git commit -qam one; echo evil >.git/hooks/pre-commit' </dev/null &
	run -0 aibox run -w two -- --print 'RUN: echo two >tracked; pwd >where' </dev/null
	wait "$!"

	contains "$output" 'none of yours'
	lacks "$output" Risky

	contains "$(aibox workspace diff one)" $'-first\n+one'
	equals "$(repository_state)" "$before"
	for name in one two; do equals "$(git show "$(aibox workspace fetch "$name"):tracked")" "$name"; done
	equals "$(git show aibox/two:where)" "$PWD"
	equals "$(git for-each-ref --format='%(refname:short)' | xargs)" 'aibox/one aibox/two main'
	equals "$(repository_state | grep -v ' \./\.git/')" "$files"
	equals "$(comm -3 <(echo "$before") <(repository_state) | grep -cvE ' \./\.git/(objects/pack|(logs/)?refs/heads/aibox)/' || true)" 0
}

@test "a workspace has the box's tools and dependencies, large files and submodules, and outlives a power cut with its conversation" {
	git init -q "$BATS_TEST_TMPDIR/library" && (cd "$BATS_TEST_TMPDIR/library" && commit_file code library)
	git -c protocol.file.allow=always submodule -q add "$BATS_TEST_TMPDIR/library" vendor
	git lfs track '*.bin' && git add .gitattributes && commit_file data.bin large
	mkdir untracked && echo secret >untracked/file
	given_running_box
	in_box 'mkdir -p node_modules/tool; echo dependency >node_modules/tool/file; echo tool >/var/tmp/workspace-tool'
	aibox -b default shutdown

	terminal_start env -C untracked "$AIBOX_ROOT/aibox" run -w resumed -- 'SAY: REMEMBER_ME'
	terminal_shows '● REMEMBER_ME' 400
	equals "$(aibox exec -w resumed sh -c 'cat node_modules/tool/file /var/tmp/workspace-tool data.bin vendor/code; git status --short; ls' | xargs)" \
		'dependency tool large library data.bin node_modules tracked vendor'
	aibox exec -w resumed sh -c 'rm -r node_modules; echo larger >data.bin; sync'
	aibox -w resumed shutdown --force
	terminal_stop

	terminal_start "$AIBOX_ROOT/aibox" run -w resumed
	terminal_shows '● REMEMBER_ME' 400
	aibox cp -w resumed box:data.bin "$BATS_TEST_TMPDIR/copy"
	equals "$(<"$BATS_TEST_TMPDIR/copy")" larger
	equals "$(git show "$(aibox workspace fetch resumed):data.bin" | git lfs smudge)" larger
}

@test "a task goes on with its conversation and its files, and is then taken over" {
	local id
	aibox -b default shutdown
	run -1 --separate-stderr aibox task --check 'test -e two' $'The word is marmalade.\nRUN: echo one >one; echo kept >/var/tmp/kept'
	id=${output##*/}
	: >"$MODEL_LOG"

	run -0 --separate-stderr aibox tasks continue "$id" 'RUN: cat one /var/tmp/kept >two'

	model_saw marmalade
	equals "$(git show "$(aibox tasks fetch "$id"):two")" $'one\nkept'
	terminal_start "$AIBOX_ROOT/aibox" run -w "$id"
	terminal_shows 'cat one /var/tmp/kept' 400
	aibox exec -w "$id" sh -c 'echo by-hand >three'
	equals "$(git show "$(aibox workspace fetch "task-$id"):three")" by-hand
}

# goes_on HARNESS PROVIDER
goes_on() {
	aibox -b default shutdown
	aibox config set --global "providers.$2.upstream" "$(aibox config get providers.anthropic.upstream)"
	aibox key set "$2" <<<"$MODEL_KEY"
	run -0 --separate-stderr aibox task --harness "$1" 'The word is marmalade.'
	: >"$MODEL_LOG"

	run -0 --separate-stderr aibox tasks continue "$output" 'RUN: echo again >made'

	model_saw marmalade
	equals "$(git show "$(aibox tasks fetch "$output"):made")" again
}

@test "a task goes on: codex" { goes_on codex openai; }
@test "a task goes on: dsh" { goes_on dsh deepseek; }
@test "a task goes on: opencode" { goes_on opencode anthropic; }
