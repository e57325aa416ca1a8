#!/usr/bin/env bats
# An image on the host's clipboard reaches the real Claude Code's request to the model.

load ../support/agents
load ../support/clipboard

setup_file() {
	given_model anthropic
}

teardown_file() {
	remove_model
	restore_box_settings
}

setup() {
	given_repository
	given_display
}

teardown() {
	terminal_stop
	remove_display
	end_claude
}

@test "Ctrl+V pastes the host's image into Claude Code" {
	terminal_start "$AIBOX_ROOT/aibox" run claude
	terminal_shows 'Claude Code' 300
	claude_sends_new_image
}
