#!/usr/bin/env bats
# The real Claude Code in a real box, with a mock IDE and a mock model.

# bats file_tags=slow

load ../support/agents
load ../support/ide

setup() {
	given_model anthropic
	given_repository
}

teardown() {
	terminal_stop
	end_started
	remove_model
	restore_box_settings
}

# Text and Enter that arrive together are taken for a paste.
prompt() {
	terminal send-keys -l -- "$1"
	terminal_shows "${1: -12}" 120
	terminal send-keys Enter
}

@test "Claude Code in a box gets the IDE's selection, diff and diagnostics, follows its restart, and never has its token" {
	aibox config set ide true
	given_ide first "$PROJECT"
	local first=$IDE first_pid=$IDE_PID tokens=$IDE_TOKEN
	given_ide newer-window "$SHARE"
	local other=$IDE other_pid=$IDE_PID
	IDE=$first
	terminal_start "$AIBOX_ROOT/aibox" exec -t env ENABLE_TOOL_SEARCH=false claude --allowedTools mcp__ide__getDiagnostics --permission-mode default
	ide_got ide_connected 300
	[[ ! -s $other/received ]]
	kill "$other_pid"

	echo 'shared words' >notes.txt
	selection_shows() {
		ide_selects "$HOME/private" 'private words'
		ide_selects "$PROJECT/notes.txt" 'shared words'
		eventually 5 terminal_has '1 line selected'
	}
	eventually 120 selection_shows
	prompt "CALL: Write {\"file_path\":\"new file.txt\",\"content\":\"Proposed.\"}"
	terminal_shows MOCK_DONE 300
	equals "$(<'new file.txt')" 'Proposed.Added in the IDE.'
	model_saw 'shared words'

	kill "$first_pid"
	given_ide second "$PROJECT"
	ide_finds "file://$HOME/private" 'private words' "file://$PROJECT/notes.txt" 'shared fault'
	ide_got ide_connected
	prompt 'CALL: mcp__ide__getDiagnostics {}'
	eventually 300 grep -q 'shared fault' "$MODEL_LOG"
	lacks "$(<"$MODEL_LOG")" 'private words'
	equals "$(python3 "$AIBOX_ROOT/tests/support/search_memory.py" "$(box_pid qemu)" <<<"$tokens $IDE_TOKEN aibox-placeholder")" aibox-placeholder
}
