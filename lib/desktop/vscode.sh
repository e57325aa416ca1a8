# shellcheck shell=bash
# The host's VS Code, and its Remote-SSH extension.

use base/lines

REMOTE_SSH=ms-vscode-remote.remote-ssh

# Sets VSCODE to its command.
vscode_find() {
	for VSCODE in code code-insiders; do
		! caller_find_program _ "$VSCODE" || return 0
	done
	return 1
}

# Reads the extensions' folder, since asking VS Code takes a second.
vscode_has_extension_folder() {
	local folder
	for folder in "$HOME/.vscode${VSCODE#code}/extensions/$REMOTE_SSH"-[0-9]*; do
		[[ ! -d $folder ]] || return 0
	done
	return 1
}

vscode_has_extension() {
	vscode_has_extension_folder || has_line "$(as_caller "$VSCODE" --list-extensions </dev/null 2>/dev/null)" "$REMOTE_SSH"
}

# Fails if the user declines.
vscode_offer_extension() {
	! vscode_has_extension || return 0
	confirm "Install VS Code's Remote-SSH extension?" yes || return 1
	as_caller "$VSCODE" --install-extension "$REMOTE_SSH" </dev/null >&2 || {
		warn 'VS Code could not install the extension'
		return 1
	}
}
