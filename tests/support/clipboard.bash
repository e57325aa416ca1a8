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
