#!/usr/bin/env bats
# Each real agent, through the broker, against a mock model.
# shellcheck disable=SC2154 # bats sets stderr.

# bats file_tags=slow

load ../support/agents

setup_file() {
	given_model anthropic openai deepseek
}

teardown_file() {
	remove_model
	restore_box_settings
}

setup() {
	given_repository
}

teardown() {
	terminal_stop
	[[ -z ${LOCAL_PID-} ]] || kill "$LOCAL_PID"
}

tells_how_it_ended() {
	run -1 --separate-stderr agent_task "$1" 'STATUS: 403'
	contains "$stderr" 'aibox: the agent failed: '
	contains "$stderr" 'failed as asked'
	run -3 --separate-stderr agent_task "$1" 'RUN: touch first-turn' --max-turns 1
	contains "$stderr" 'its limit of turns (1)'
	[[ -e first-turn ]]
}

uses_a_local_model() {
	local log=$BATS_TEST_TMPDIR/local.log
	python3 "$AIBOX_ROOT/tests/support/mock_model.py" --port 11434 --log "$log" >/dev/null 3>&- &
	LOCAL_PID=$!
	aibox net allow 127.0.0.1:11434
	MODEL_LOG=$log commits_unattended "$1" --model ollama/coder:7b --max-turns 2
	equals "$(jq -r '.body.model | values' "$log" | sort -u)" coder:7b
	[[ ! -s $MODEL_LOG ]]
	aibox net remove 127.0.0.1:11434
}

# asks_nothing_first AGENT PROMPT_TEXT: any question would take the typed line for its answer.
asks_nothing_first() {
	terminal_start "$AIBOX_ROOT/aibox" run "$1"
	terminal_shows "$2" 400
	terminal send-keys -l 'RUN: touch made'
	terminal_shows 'RUN: touch made' 120
	sleep 2
	terminal send-keys Enter
	terminal_shows MOCK_DONE 400
	[[ -e made ]]
	in_box 'for agent in $(pgrep -f "^dtach .*/aibox/services/$1/run"); do kill "$agent" || true; done' "$1"
}

@test "commit: claude" { commits_unattended claude; }
@test "commit: opencode" { commits_unattended opencode; }
@test "commit: codex" { commits_unattended codex; }
@test "commit: dsh" { commits_unattended dsh; }

@test "failure and the limit of turns: claude" { tells_how_it_ended claude; }
@test "failure and the limit of turns: opencode" { tells_how_it_ended opencode; }
@test "failure and the limit of turns: codex" { tells_how_it_ended codex; }
@test "failure and the limit of turns: dsh" { tells_how_it_ended dsh; }

@test "a local model: claude" { uses_a_local_model claude; }
@test "a local model: opencode" { uses_a_local_model opencode; }
@test "a local model: codex" { uses_a_local_model codex; }
@test "a local model: dsh" { uses_a_local_model dsh; }

@test "no question on a terminal: claude" { asks_nothing_first claude 'bypass permissions on'; }
@test "no question on a terminal: opencode" { asks_nothing_first opencode 'Ask anything'; }
@test "no question on a terminal: codex" { asks_nothing_first codex 'Ask Codex'; }
@test "no question on a terminal: dsh" { asks_nothing_first dsh 'dsh>'; }

@test "Codex works with a model that would search the web, and searches only on an open network" {
	local filter='[.[].body.tools[]? | select(.type == "web_search")] | length > 0'
	commits_unattended codex --model gpt-5.5
	equals "$(jq -s "$filter" "$MODEL_LOG")" false

	aibox config set network open
	run agent_task codex hello --model gpt-5.5
	aibox config unset network
	equals "$status $(jq -s "$filter" "$MODEL_LOG")" '0 true'
}

@test "dsh searches the web through the broker" {
	run -0 agent_task dsh 'CALL: web_search {"query": "aibox", "queries": ["aibox"]}'
	equals "$(jq -r 'select(.path == "/anthropic/v1/messages").key' "$MODEL_LOG")" "$MODEL_KEY"
}

@test "the user's own settings in the box win, and are not rewritten" {
	in_box 'mkdir -p ~/.config/opencode
		echo "{\"share\": \"manual\", \"\$schema\": \"x\"} // mine" >~/.config/opencode/opencode.json
		echo "model = \"mine\"" >~/.codex/config.toml'
	commits_unattended codex
	equals "$(jq -r '.body.model | values' "$MODEL_LOG" | sort -u)" mine
	equals "$(aibox exec opencode debug config | jq -r '"\(.share) \(.provider.anthropic.options.baseURL)"')" \
		'manual http://127.0.0.1:3129/anthropic/v1'
	contains "$(aibox exec cat /home/agent/.config/opencode/opencode.json)" '// mine'
	in_box 'rm ~/.config/opencode/opencode.json ~/.codex/config.toml'
}

@test "each other agent's model gets the user's instructions and skills for that agent" {
	local agent
	local -A folders=([codex]=.codex [opencode]=.config/opencode [dsh]=.dsh)
	for agent in "${!folders[@]}"; do
		mkdir -p "$HOME/${folders[$agent]}/skills/greet-$agent"
		echo "Rule for $agent." >"$HOME/${folders[$agent]}/AGENTS.md"
		printf '%s\n' --- "name: greet-$agent" 'description: Greets.' --- 'Say hello.' >"$HOME/${folders[$agent]}/skills/greet-$agent/SKILL.md"
	done
	aibox start
	for agent in "${!folders[@]}"; do
		agent_task "$agent" hello
		model_saw "Rule for $agent."
		# Codex may list its skills without their descriptions.
		model_saw "greet-$agent"
		rm -r "${HOME:?}/${folders[$agent]}"
	done
	aibox start
}

@test "Claude Code obeys the user's permissions.deny" {
	mkdir -p "$HOME/.claude"
	echo '{"permissions": {"deny": ["Bash(touch denied)"]}}' >"$HOME/.claude/settings.json"
	aibox start
	agent_task claude $'RUN: touch denied\nTHEN: RUN: touch allowed'
	rm -r "$HOME/.claude"
	aibox start
	equals "$(ls)" $'allowed\nanswer'
}

@test "the host's skills are there read-only, and go away when switched off" {
	mkdir -p "$HOME/.claude/skills/greet"
	printf '%s\n' --- 'name: greet' 'description: A skill of the host.' --- 'Say hello.' >"$HOME/.claude/skills/greet/SKILL.md"
	aibox restart --yes
	commits_unattended claude
	model_saw 'A skill of the host.'
	run -1 as_box_root 'mount -o remount,rw ~agent/.claude/skills || true; touch ~agent/.claude/skills/new'
	contains "$output" 'Read-only file system'

	aibox config set claude.skills false
	aibox restart --yes
	rm -r "$HOME/.claude"
	run -0 in_box 'claude --version >/dev/null; mkdir -p ~/.claude/skills/own; ls ~/.claude/skills; rm -r ~/.claude/skills'
	equals "$output" own
}
