#!/usr/bin/env bats
# An image on the host's clipboard reaches the real Claude Code's request to the model.

# bats file_tags=slow

load ../support/agents
load ../support/clipboard
load ../support/model

setup() {
	given_repository
	given_display
}

teardown() {
	terminal_stop
	remove_display
	end_claude
}

# The prompt is the last line that starts with Claude Code's mark.
prompt_has_image() {
	[[ $(terminal capture-pane -pJ | grep '^❯' | tail -n 1) == *'[Image #'* ]]
}

# A key is lost while Claude Code starts, and an emulated guest can miss the 5 s. So each is pressed until it works.
claude_takes_image() {
	terminal send-keys C-v
	eventually 15 prompt_has_image
}

# claude_sends_image FILE
claude_sends_image() {
	terminal send-keys Enter
	eventually 10 grep -qF -- "$(base64 -w 0 "$1")" "$MODEL_LOG"
}

claude_sends_new_image() {
	local picture=$BATS_TEST_TMPDIR/picture.png
	make_png "$picture" 32
	copy image/png "$picture"
	if eventually 240 claude_takes_image && eventually 240 claude_sends_image "$picture"; then return 0; fi
	fail_with 'the terminal has:\n%s\n' "$(terminal capture-pane -pJ)"
}

end_claude() {
	# shellcheck disable=SC2016 # For the guest's shell.
	in_box 'for agent in $(pgrep -x claude); do kill -9 "$agent" || true; done'
	eventually 60 in_box '! ls /run/aibox/agents/*.socket' &>/dev/null
}

@test "Claude Code sends a pasted image after the link returns, and after reattaching from another display" {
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
	is_detached() { [[ -n $(in_library session/sessions detached_agents) ]]; }
	eventually 60 is_detached
	terminal_start "$AIBOX_ROOT/aibox" run claude
	terminal_shows 'Reattach?'
	terminal_type ''
	terminal_shows MOCK 120
	claude_sends_new_image
}
