#: Offer the Remote-SSH extension, if VS Code is installed

use desktop/vscode

vscode_step_done() {
	if vscode_is_installed && [[ ! -e $STATE_DIR/remote-ssh-offered ]]; then vscode_has_extension_folder; fi
}

vscode_step_run() {
	if ! vscode_is_installed; then
		note '  VS Code is not installed. For the editor in a browser: aibox vscode --browser'
		return
	fi
	vscode_offer_extension || note "  'aibox vscode' will offer it again."
	write_file "$STATE_DIR/remote-ssh-offered" true
}
