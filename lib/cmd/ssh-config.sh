#: aibox ssh-config [--install [--yes] | --uninstall]
#:
#: Print the box's host entry for ssh, scp, rsync and editors.
#:
#:   --install     add one Include line to ~/.ssh/config, for all boxes
#:   --uninstall   remove that line
#:
#:   aibox ssh-config --install
#:   ssh aibox-default
#:   rsync -a data/ aibox-default:data/
#:   ssh -N -D 1080 aibox-default

use base/options settings/boxes desktop/ssh-entry

cmd_ssh_config() {
	options_read '--install --uninstall --yes' "$@"
	operands_at_most 0
	(($(options_count --install --uninstall) <= 1)) || usage_error 'give only one of --install and --uninstall'
	if has_option --uninstall; then
		ssh_entry_uninstall
		return
	fi
	box_select
	if has_option --install; then
		ssh_entry_install
		note "Connect with: ssh aibox-$BOX" 'An editor that connects this way may trust the box with your desktop; see docs/vscode.md.'
		return
	fi
	ssh_entry_write
	if ssh_entry_is_found; then
		ssh_entry_check
	else
		note "To have ssh find this entry: $(box_command ssh-config --install)"
	fi
	cat -- "$BOX_DATA/ssh/entry"
}
