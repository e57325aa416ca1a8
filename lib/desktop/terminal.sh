# The relay between a session and the user's terminal (helpers/terminal), and what it leaves behind.

PASTE_SOCKET=doors/clipboard.sock
TERMINAL_PASTES=false TERMINAL_DROPS=false
# What the clipboard's tools and the user's browser need of the session's environment. None is a secret.
DESKTOP_VARIABLES=(DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS BROWSER PATH LANG KDE_SESSION_VERSION
	XDG_{CURRENT_DESKTOP,SESSION_TYPE,DATA_DIRS,CONFIG_DIRS})
TERMINAL_MODES='' TERMINAL_UNTIDY=false

# For the sessions in which Ctrl+V offers an image, and the guest may ask to open a page or copy a text.
terminal_allow_paste() {
	TERMINAL_PASTES=true
}

# For an agent's session. In a shell, a pasted path is usually meant as text.
terminal_allow_drops() {
	TERMINAL_DROPS=true
}

# terminal_relay ARRAY -T|-tt: the words that go before ssh. None, where no output reaches a terminal.
terminal_relay() {
	local -n relay_words=$1
	local name desktop=(/usr/bin/env)
	relay_words=()
	[[ -t 1 || -t 2 ]] || return 0
	[[ -x $AIBOX_BIN/aibox-terminal ]] || helper terminal
	if [[ $2 != -tt || ! -t 0 ]]; then
		relay_words=("$AIBOX_BIN/aibox-terminal" output --)
		return
	fi
	TERMINAL_MODES=$(stty -g)
	relay_words=("$AIBOX_BIN/aibox-terminal" session)
	if $TERMINAL_PASTES; then
		[[ -d $BOX_RUN/${PASTE_SOCKET%/*} ]] || mkdir -p -- "$BOX_RUN/${PASTE_SOCKET%/*}"
		for name in "${DESKTOP_VARIABLES[@]}"; do
			[[ -z ${CALLER_ENV[$name]-} ]] || desktop+=("$name=${CALLER_ENV[$name]}")
		done
		relay_words+=("$BOX_RUN/$PASTE_SOCKET" "${desktop[@]}" "$AIBOX_ROOT/services/host/clipboard" "$BOX" "$BOX_RUN/sessions/$$.paste"
			--asker "${desktop[@]}" "$AIBOX_ROOT/services/host/ask" "$BOX" "$$" "$TERMINAL_DROPS")
	fi
	relay_words+=(--)
}

# terminal_relay_ended STATUS: a relay that was killed could restore nothing, and a program that
# lost its link could not switch its modes off.
terminal_relay_ended() {
	[[ -n $TERMINAL_MODES ]] || return 0
	TERMINAL_UNTIDY=false
	(($1 != 255 && $1 != 137)) || TERMINAL_UNTIDY=true
	(($1 <= 128)) || stty "$TERMINAL_MODES" 2>/dev/null || true
}

terminal_tidy() {
	if $TERMINAL_UNTIDY && [[ -t 1 ]]; then helper terminal reset || true; fi
	TERMINAL_UNTIDY=false
}

# Repeats at the end of a session why an image could not be pasted, since the agent soon draws over that message.
terminal_repeat_paste_fault() {
	local lines
	[[ -s $BOX_RUN/sessions/$$.paste ]] || return 0
	mapfile -t lines <"$BOX_RUN/sessions/$$.paste"
	warn "${lines[@]}"
}
