# shellcheck shell=bash
# A real X server with a real clipboard. Pair given_display with remove_display.

# given_display [PREFIX...]: exports DISPLAY. The server has only an abstract socket, in its own network.
given_display() {
	local number=$BATS_FILE_TMPDIR/display.$SRANDOM
	"$@" Xvfb -displayfd 5 -screen 0 64x64x8 -noreset -nolisten unix -nolisten tcp -extension GLX 5>"$number" >/dev/null 2>&1 3>&- &
	export DISPLAY_PID=$!
	DESKTOP=("$@")
	eventually 60 grep -q . "$number"
	DISPLAY=:$(<"$number")
	export DISPLAY
}

# Each xclip ends with its server.
remove_display() {
	[[ -z ${DISPLAY_PID-} ]] || kill "$DISPLAY_PID"
}

# make_png FILE SIDE: a valid picture of random pixels, so that no other file can pass for it.
make_png() {
	python3 - "$@" <<-'END'
		import os, struct, sys, zlib
		side = int(sys.argv[2])
		def chunk(body): return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
		rows = b"".join(b"\0" + os.urandom(3 * side) for _ in range(side))
		parts = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"
		open(sys.argv[1], "wb").write(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts)))
	END
}

clipboard_holds() {
	timeout 20 "${DESKTOP[@]}" xclip -selection clipboard -o -t TARGETS 2>/dev/null | grep -qxF "$1" &&
		timeout 20 "${DESKTOP[@]}" xclip -selection clipboard -o -t "$1" | cmp -s - "$2"
}

# copy TYPE FILE
copy() {
	"${DESKTOP[@]}" xclip -selection clipboard -t "$1" -i "$2" >/dev/null 2>&1 3>&-
	eventually 60 clipboard_holds "$@"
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

# For a Claude Code in the terminal, after given_model.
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
