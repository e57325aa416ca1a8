# Image paste. No helper runs for it: the terminal relay opens the socket for a moment after Ctrl+V.

use settings/read desktop/terminal

CLIPBOARD_GUEST_PORT=3132

clipboard_door_forwards() {
	if [[ ${CONFIG[clipboard]} == true ]]; then printf '%s %s\n' "$CLIPBOARD_GUEST_PORT" "$BOX_RUN/$PASTE_SOCKET"; fi
}
