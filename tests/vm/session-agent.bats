#!/usr/bin/env bats
# The main job: the real Claude Code works in the share, against a mock model.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/box
load ../support/model
load ../support/notices

setup() {
	given_box
	git init -q
}

teardown() {
	terminal_stop
}

@test "Claude Code's commit appears on the host, owned by the user, under their name, and they are told" {
	given_notify_command
	run -0 --separate-stderr aibox run claude -- --allowedTools Bash \
		-p 'RUN: echo hello >greeting && git add greeting && git commit -m greet' </dev/null

	equals "$output" MOCK_DONE
	equals "$(git log --format='%s %an %ae')" 'greet Test User test@example.org'
	equals "$(git show HEAD:greeting)" hello
	equals "$(find . ! -user "$USER" -o ! -group "$(id -g)")" ''
	contains "$stderr" 'aibox undo'
	eventually 60 told_of finished
}

@test "Ctrl-C, pressed until the prompt is back, ends the agent and still leaves a receipt" {
	terminal_start bash -c 'exec "$0" run claude -- -p "RUN: echo agent >file; sleep 600" </dev/null' "$AIBOX_ROOT/aibox"
	terminal set-option -g remain-on-exit on
	eventually 300 test -s file
	await_ps 'map(select(.state == "working") | [.harness, .attached, .folder == env.PWD, .tokens > 0])' '[["claude",true,true,true]]'
	is_closed() {
		terminal send-keys C-c
		terminal_has 'Undo      aibox undo'
	}
	eventually 120 is_closed
	equals "$(aibox undo --list --json | jq -c '.[-1] | [.state, .files.added]')" '["ended",1]'
	in_box 'pkill -xf "sleep 600" || true'
}
