#!/usr/bin/env bats
# Agents in a guest whose login shell runs nothing, and exits 0.

# bats file_tags=slow

load ../support/box
load ../support/model

setup() { given_box; }
teardown() { as_box_root 'usermod --shell /bin/bash agent'; }

@test "a run and a task do their work" {
	as_box_root 'usermod --shell /usr/bin/true agent'
	aibox tunnel restart
	git init -q
	aibox run claude -- --allowedTools Bash -p 'RUN: echo one >first && git add first && git commit -m first' </dev/null
	equals "$(git show HEAD:first)" one
	run -0 --separate-stderr aibox task 'RUN: echo two >second'
	equals "$(jq -c '[.state, .host.commits]' "$output/result.json")" '["finished",1]'
}
