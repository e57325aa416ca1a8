# shellcheck shell=bash
# A real terminal for a test, in tmux. Pair terminal_start with terminal_stop in teardown.

# terminal_start COMMAND...: runs it in a real terminal of 100 by 30, whose last line is then "ended with STATUS".
terminal_start() {
	tmux -f /dev/null -u -S "$XDG_RUNTIME_DIR/terminal" new-session -d -x 100 -y 30 -c "$PWD" \
		bash -c '"$@"; echo "ended with $?"; sleep 600' bash "$@" 3>&-
}

terminal() {
	tmux -S "$XDG_RUNTIME_DIR/terminal" "$@"
}

terminal_has() {
	[[ $(terminal capture-pane -pJ -S -500) == *"$1"* ]]
}

# terminal_shows TEXT [SECONDS]
terminal_shows() {
	eventually "${2:-60}" terminal_has "$1" || fail_with 'the terminal has:\n%s\n' "$(terminal capture-pane -pJ -S -500)"
}

terminal_type() {
	terminal send-keys -l -- "$1"
	terminal send-keys Enter
}

# Waits, since a server that is ending still accepts the next terminal_start, and then drops it.
terminal_stop() {
	local server
	server=$(terminal display-message -p '#{pid}' 2>/dev/null) || return 0
	terminal kill-server 2>/dev/null || true
	eventually 30 has_ended "$server"
}
