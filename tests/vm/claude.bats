#!/usr/bin/env bats
# Claude Code's wiring. tests/full/agents.bats has the other agents, and what needs a restart.

load ../support/agents

setup_file() {
	given_model anthropic
}

teardown_file() {
	remove_model
	rm -rf "$HOME/.claude"
	restore_box_settings
	in_box 'rm -f ~/.claude/{CLAUDE.md,settings.json}'
}

setup() {
	given_repository
}

@test "the host's setup joins the box's own, reaches the model, and leaves when switched off" {
	mkdir "$HOME/.claude"
	echo 'Rule of the host.' >"$HOME/.claude/CLAUDE.md"
	echo '{"model": "claude-from-host", "theme": "light", "apiKeyHelper": "echo secret"}' >"$HOME/.claude/settings.json"
	in_box 'echo "Rule of the box." >~/.claude/CLAUDE.md; echo "{\"theme\": \"dark\"}" >~/.claude/settings.json; rm -f ~/.claude/*.aibox'
	in_library live live_apply

	commits_unattended claude
	model_saw 'Rule of the host.'
	model_saw 'Rule of the box.'
	equals "$(jq -r '.body.model | values' "$MODEL_LOG" | sort -u)" claude-from-host

	aibox config set claude '{claude-md: false, settings: false}'
	run -0 in_box 'claude --version && cat ~/.claude/CLAUDE.md ~/.claude/settings.json'
	contains "$output" 'Rule of the box.'
	contains "$output" '"theme": "dark"'
	lacks "$output" 'Rule of the host.'
	lacks "$output" claude-from-host
}

@test "a task with bad options or no prompt is refused" {
	run -2 agent_task claude 'a prompt' --max-turns 0
	contains "$output" "--max-turns takes a number above 0, not '0'"
	run -2 agent_task claude ' '
	contains "$output" 'the prompt on stdin is empty'
	[[ ! -s $MODEL_LOG ]]
}

@test "a local model that the box cannot reach names the command that allows it" {
	run -1 aibox exec claude --model ollama/any -p hello
	contains "$output" 'aibox -b default net allow 127.0.0.1:11434'
}
