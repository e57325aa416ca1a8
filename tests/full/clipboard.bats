#!/usr/bin/env bats
# Image paste into an agent that has outlived its link and its terminal.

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

@test "paste works after the link returns, and after reattaching from another display" {
	local master
	terminal_start "$AIBOX_ROOT/aibox" run claude
	terminal_shows 'Claude Code' 300
	master=$(box_pid tunnel/master)
	kill -9 "$master"
	link_replaced() { aibox status --check && [[ $(box_pid tunnel/master) != "$master" ]]; }
	eventually 120 link_replaced
	claude_sends_new_image

	terminal_stop
	remove_display
	given_display
	is_detached() { [[ -n $(in_library sessions detached_agents) ]]; }
	eventually 60 is_detached
	terminal_start "$AIBOX_ROOT/aibox" run claude
	terminal_shows 'Reattach?'
	terminal_type ''
	terminal_shows MOCK 120
	claude_sends_new_image
}
