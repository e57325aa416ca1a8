#!/usr/bin/env bats
# The main job: the real Claude Code works in the share, against a mock model.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/box
load ../support/model

setup() {
	given_box
	git init -q
}

teardown() {
	terminal_stop
}

@test "Claude Code's commit appears on the host, owned by the user, under their name" {
	run -0 --separate-stderr aibox run claude -- --allowedTools Bash \
		-p 'RUN: echo hello >greeting && git add greeting && git commit -m greet' </dev/null

	equals "$output" MOCK_DONE
	equals "$(git log --format='%s %an %ae')" 'greet Test User test@example.org'
	equals "$(git show HEAD:greeting)" hello
	equals "$(find . ! -user "$USER" -o ! -group "$(id -g)")" ''
	contains "$stderr" 'aibox undo'
}
