# shellcheck shell=bash disable=SC2034
# Image paste in tmux, from real clipboards through the real link to the stand-ins, with no VM.

load ../support/link
load ../support/terminal
load ../support/clipboard

NO_OFFER='the host offers an image once, for 5 seconds after Ctrl+V'
AS_CLAUDE_ASKS='xclip -selection clipboard -t TARGETS -o && xclip -selection clipboard -t image/png -o >got'

given_paste_box() {
	given_host
	given_linked_box default
	GUEST=$BATS_TEST_TMPDIR/default-home
	make_png picture.png 300
	echo 'a secret in text' >text
}

remove_paste_box() {
	terminal_stop
	remove_display
	remove_host
}

given_picture() {
	given_display "${HOST[@]}"
	copy image/png picture.png
}

# given_session [PREFIX...]: a shell in the box, which records what it is sent.
given_session() {
	terminal_start "$@" "${HOST[@]}" "$AIBOX_ROOT/aibox"
	record_keys
}

record_keys() {
	# shellcheck disable=SC2016 # For the guest's shell.
	terminal_type 'stty raw -echo; : >typed; echo $((6 * 7))x; timeout --foreground 600 cat >>typed'
	await_recording
}

# The pause outlasts KEYS_BURST_MS, within which a key counts as the rest of the line that was just typed.
await_recording() {
	terminal_shows 42x
	sleep 0.1
}

# sent TMUX_COMMAND...: returns once the guest has the keys.
sent() {
	: >"$GUEST/typed"
	terminal "$@"
	eventually 60 test -s "$GUEST/typed"
}

ask() {
	guest "PATH=/aibox/services/guest/desktop:\$PATH; { $1; } 2>&1"
}

# answers KEYS SCRIPT TEXT. Under "eventually" the key is pressed again, should a slow machine miss the 5 s.
answers() {
	sent send-keys -l "$1"
	contains "$(ask "$2")" "$3"
}

# pastes [KEYS [SCRIPT]]
pastes() {
	rm -f "$GUEST/got"
	eventually 60 answers "${1:-$'\026'}" "${2:-$AS_CLAUDE_ASKS} && echo pasted" pasted
	cmp picture.png "$GUEST/got"
}

# What a guest gets without the stand-ins.
raw_answer() {
	guest 'cat </dev/tcp/127.0.0.1/3132'
}
