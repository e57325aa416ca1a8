# A question in the middle of a session, on a screen of its own. The terminal is raw, and is read on descriptor 4.

QUESTION_LINES=12
QUESTION_COLUMNS=200

# The guest may have left a string open, or chosen another character set, hidden text or narrow margins.
question_begin() {
	trap 'printf "\e[?1049l"' EXIT
	trap 'exit 1' TERM HUP
	printf '\030\e\\\e[?2026l\e[?1049h\e[m\e(B\017\e[?7h\e[r\e[H\e[2J'
}

# question_say LINE...
question_say() {
	local line
	for line; do
		printable line "$line"
		printf '%s\r\n' "${line//$'\n'/$'\r\n'}"
	done
}

# question_agree WHAT_YES_DOES WHAT_NO_DOES: only the user's own press of Ctrl+Y is a yes.
question_agree() {
	question_say '' "Ctrl+Y $1. Any letter $2."
	"$AIBOX_BIN/aibox-terminal" await-yes <&4 &
	wait "$!"
}

# question_refuse LINE...: says why nothing is done, until a key is pressed.
question_refuse() {
	question_say "$@" '' 'Press any letter to go on.'
	"$AIBOX_BIN/aibox-terminal" await-yes <&4 &
	wait "$!" || true
	exit 0
}

# question_show_file FILE: its start, with all but plain characters as "?". Marks that turn the direction of text or
# have no width could hide a command in it.
question_show_file() {
	local start
	start=$(head -n "$QUESTION_LINES" -- "$1" | cut -b "1-$QUESTION_COLUMNS" | tr -c '\t\n -~' '?' | sed 's/^/  | /')
	question_say "$start"
	if (($(grep -ac '' -- "$1") > QUESTION_LINES)) || grep -qaE ".{$((QUESTION_COLUMNS + 1))}" -- "$1"; then
		question_say '  It goes on, and the rest is not shown.'
	fi
}
