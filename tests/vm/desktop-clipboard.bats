#!/usr/bin/env bats
# Image paste in a real guest. tests/vm/desktop-clipboard-claude.bats has Claude Code, which is slow to ask when emulated.

load ../support/box
load ../support/clipboard

teardown() {
	terminal_stop
	remove_display
}

# A loaded machine can miss the 5 s, so the key is pressed until it works.
pastes() {
	terminal send-keys C-v
	eventually 10 cmp -s "$BATS_TEST_TMPDIR/picture.png" pasted.png
}

@test "a shell in the box gets the host's image after Ctrl+V, and not before" {
	given_box
	given_display
	make_png "$BATS_TEST_TMPDIR/picture.png" 300
	copy image/png "$BATS_TEST_TMPDIR/picture.png"
	echo 'xclip -o -t image/png; while read -rsn1; do wl-paste >new && mv new pasted.png; done' >script
	terminal_start "$AIBOX_ROOT/aibox"
	terminal_type 'exec bash script'
	terminal_shows 'for 5 seconds after Ctrl+V' 180
	eventually 240 pastes
}
