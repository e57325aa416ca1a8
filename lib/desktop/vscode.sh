# The host's VS Code, and its Remote-SSH extension.

use base/lines share/user-env

REMOTE_SSH=ms-vscode-remote.remote-ssh

# Prints its command, or fails if the user has none.
vscode_command() {
	local name
	for name in code code-insiders; do
		if caller_find_program _ "$name"; then printf '%s' "$name" && return 0; fi
	done
	return 1
}

vscode_is_installed() {
	vscode_command >/dev/null
}

# Reads the extensions' folder, since asking VS Code takes a second.
vscode_has_extension_folder() {
	local folder program
	program=$(vscode_command)
	for folder in "$HOME/.vscode${program#code}/extensions/$REMOTE_SSH"-[0-9]*; do
		if [[ -d $folder ]]; then return 0; fi
	done
	return 1
}

vscode_has_extension() {
	vscode_has_extension_folder || has_line "$(as_caller "$(vscode_command)" --list-extensions </dev/null 2>/dev/null)" "$REMOTE_SSH"
}

# Fails if the user declines.
vscode_offer_extension() {
	if vscode_has_extension; then return 0; fi
	confirm "Install VS Code's Remote-SSH extension?" yes || return 1
	as_caller "$(vscode_command)" --install-extension "$REMOTE_SSH" </dev/null >&2 || {
		warn 'VS Code could not install the extension'
		return 1
	}
}
