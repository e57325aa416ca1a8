#!/usr/bin/env bats
# The IDE bridge's door on a real box. tests/vm/desktop-ide-claude.bats has the real Claude Code.

load ../support/box
load ../support/ide

setup() {
	given_box
}

teardown() {
	end_started
	restore_box_settings
}

@test "the IDE bridge has no process, port or lock file until it is on, and switching it off cuts its connections" {
	local probe='test ! -e /aibox/settings/ide.lock || echo lock; curl -s --noproxy "*" http://127.0.0.1:3131/ || echo closed'
	given_ide editor "$SHARE"
	run -1 box_pid tunnel/ide
	equals "$(in_box "$probe")" closed

	aibox config set ide true
	equals "$(in_box "$probe")" $'lock\naibox: the IDE bridge speaks only WebSocket'
	given_client "$(in_library '' 'echo "$BOX_RUN/doors/ide.sock"')"
	ide_got ide_connected
	ide_selects "$HOME/private" 'private words'
	ide_selects "$PROJECT/a.c" 'shared words'
	heard 'shared words'
	eventually 60 grep -qF "ide: kept from the box: selection_changed in $HOME/private" "$HOME/.local/state/aibox/boxes/default/tunnel.log"
	contains "$(aibox logs)" 'ide: kept from the box'

	aibox hide add .env
	heard '"closed"'
	ln -s .env to-hidden
	given_client "$(in_library '' 'echo "$BOX_RUN/doors/ide.sock"')"
	ask tools/call "$(diff_of x | jq -c --arg path "$PROJECT/to-hidden" '.arguments += {old_file_path: $path, new_file_path: $path}')"
	contains "$ANSWER" 'not a plain path to a file in the share'

	aibox config set ide false
	heard '"closed"'
	run -1 box_pid tunnel/ide
	equals "$(in_box "$probe")" closed
}
