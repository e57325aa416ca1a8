#!/usr/bin/env bats
# Each real agent in "aibox ps", and the idle shutdown of real boxes. tests/host/activity-agents.bats has the logic.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts are for the guest.

# bats file_tags=slow

load ../support/agents
load ../support/notices

setup_file() {
	given_model anthropic openai deepseek
}

teardown_file() {
	remove_model
	restore_box_settings
}

setup() {
	given_repository
	git switch -qc topic
	given_notify_command
}

teardown() {
	local id
	terminal_stop
	cat "$HOME/told"
	for id in $(aibox workspace list --json | jq -r '.[].id'); do aibox workspace remove "$id" --yes; done
	aibox -b default config unset idle-shutdown
}

# The agent's tool runs until the test makes this file.
HELD='RUN: for _ in $(seq 600); do [ -e go ] || sleep 1; done'

# works_and_finishes EVENT AGENT [ARGUMENT...]
works_and_finishes() {
	local agent event=$1
	shift
	timeout 600 "$AIBOX_ROOT/aibox" run "$1" -- "${@:2}" "$HELD" </dev/null 3>&- &
	agent=$!
	await_ps 'map([.harness, .state, .branch, .tokens > 0])' "[[\"$1\",\"working\",\"topic\",true]]" 400
	touch go
	wait "$agent"
	eventually 60 test -s "$HOME/told"
	await_ps . '[]'
	equals "$(jq -r '"\(.harness) \(.event)"' "$HOME/told")" "$1 $event"
}

prompt_with() {
	terminal send-keys -l "$1"
	terminal_shows "${1:0:40}" 120
	sleep 2
	terminal send-keys Enter
}

box_is_stopped() {
	[[ $(aibox "$@" status --json | jq -r .state) == stopped ]]
}

@test "with no terminal: codex" { works_and_finishes finished codex exec; }
@test "with no terminal: opencode" { works_and_finishes finished opencode run; }
@test "with no terminal: dsh" { works_and_finishes ended dsh; }

@test "Claude Code, typed in a shell, asks, finishes and is interrupted, and the user's own hook still runs" {
	mkdir .claude
	echo '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch own-hook"}]}]}}' >.claude/settings.json
	terminal_start "$AIBOX_ROOT/aibox" shell
	terminal_shows 'agent@default'
	terminal_type claude
	terminal_shows 'bypass permissions on' 400
	await_ps 'map([.harness, .state, .attached])' '[["claude","waiting",true]]' 120

	prompt_with 'CALL: AskUserQuestion {"questions": [{"question": "Which?", "header": "H", "multiSelect": false, "options": [{"label": "a", "description": "a"}, {"label": "b", "description": "b"}]}]}'
	eventually 200 told_of waiting
	terminal_shows 'enter to select'
	terminal send-keys Enter
	eventually 200 told_of waiting finished
	eventually 30 test -e own-hook

	terminal_type /clear
	await_ps 'map(.state)' '["waiting"]' 120
	prompt_with 'RUN: touch begun; sleep 600'
	eventually 200 test -e begun
	await_ps 'map(.state)' '["working"]'
	terminal send-keys Escape
	await_ps 'map(.state)' '["waiting"]' 120
	terminal_stop
	await_ps . '[]' 120
	told_of waiting finished
}

@test "an idle box shuts down cleanly and the next command starts it, unless the user has stopped it since" {
	aibox config set idle-shutdown 5s
	in_box 'sleep 35; echo kept >~/before-idle'
	eventually 200 box_is_stopped
	contains "$(aibox logs tunnel)" 'nothing has used the box for 5s'
	equals "$(aibox exec cat /home/agent/before-idle 3>&-)" kept

	# This command comes while the box is shutting down.
	eventually 100 in_library runtime/markers 'marker_is_set stopping'
	aibox exec true 3>&-
	lacks "$(cat "$HOME"/.local/state/aibox/boxes/default/vm.log.1)" 'power was cut'

	eventually 200 box_is_stopped
	aibox shutdown
	run -1 aibox exec true
	contains "$output" 'is not running'
}

@test "a workspace stays up while its detached agent works, stops once that has finished, and then resumes it" {
	git commit -q --allow-empty -m first
	aibox -b default shutdown
	aibox workspace create one 3>&-
	terminal_start "$AIBOX_ROOT/aibox" run -w one
	terminal_shows 'bypass permissions on' 400
	prompt_with "$HELD"
	await_ps 'map([.kind, .name, .state, .branch, .attached])' '[["workspace","one","working","aibox/one",true]]' 200
	aibox -w one config set idle-shutdown 5s
	terminal_stop
	sleep 35
	ps_shows 'map([.state, .attached])' '[["working",false]]'

	aibox -w one exec touch go
	eventually 200 told_of finished
	equals "$(jq -r .title "$HOME/told")" "aibox: claude has finished in workspace 'one'"
	eventually 200 box_is_stopped -w one
	ps_shows 'map([.state, .harness, .tokens > 0])' '[["stopped","claude",true]]'

	terminal_start "$AIBOX_ROOT/aibox" run -w one
	terminal_shows MOCK_DONE 400
}
