#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; "$" in quotes is meant for another reader.

load ../support/config

terminal() {
	tmux -f /dev/null -S "$XDG_RUNTIME_DIR/tmux" "$@"
}

screen_shows() {
	terminal capture-pane -pJ | grep -qF -- "$1"
}

teardown() {
	terminal capture-pane -pJ || true
	terminal kill-server || true
	remove_home
}

# Opens the box's file in nano, adds a bad line at the top, and saves.
given_a_bad_edit() {
	VISUAL=nano SHELL=/bin/sh terminal new-session -d -x 120 '"$AIBOX_ROOT/aibox" config edit; echo "ended with $?"; read -r line'
	eventually 20 screen_shows 'version: 1'
	terminal send-keys 'memory: 2' Enter C-s C-x
	eventually 20 screen_shows 'Edit it again? [Y/n]'
	screen_shows ":1: memory: '2' needs a unit"
	holds "$FILE" 'version: 1'
}

@test "in a terminal, edit shows the mistake and reopens the editor" {
	given_a_bad_edit
	terminal send-keys Enter
	eventually 20 screen_shows 'GNU nano'
	terminal send-keys C-e G C-s C-x
	eventually 20 screen_shows 'ended with 0'
	holds "$FILE" 'memory: 2G' 'version: 1'
}

@test "in a terminal, declining to edit again keeps both the file and the draft" {
	given_a_bad_edit
	terminal send-keys n Enter
	eventually 20 screen_shows 'ended with 1'
	holds "$FILE" 'version: 1'
	holds "$HOME/.local/state/aibox/drafts/boxes/default.yaml" 'memory: 2' 'version: 1'
}
