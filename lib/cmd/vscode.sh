#: aibox vscode [DIR] [--browser [--no-open]] [--yes]
#:
#: Open a shared folder in VS Code, running inside the box.
#:
#:   --browser   use the editor that the box serves, and not Remote-SSH
#:   --no-open   with --browser, only print the address
#:
#: DIR is a shared folder, or box:PATH for any folder of the guest. The default is
#: the current folder when it is shared, else the share. Remote-SSH trusts the box
#: with your desktop; the browser does not.

use base/options settings/read settings/workspaces share/mounts share/user-env net/presets ports/services desktop/ssh-entry
use desktop/vscode box/add-harness box/apply-settings box/change-settings box/lifecycle session/browser

cmd_vscode() {
	local folder browser open=true path
	options_read '--browser --no-open --yes' "$@"
	operands_at_most 1
	[[ -n ${OPERANDS[0]-none} ]] || reject_argument ''
	folder=${OPERANDS[0]-} browser=${OPTIONS['--browser']-false}
	if has_option --no-open; then open=false; fi
	$open || $browser || usage_error '--no-open goes with --browser'
	if [[ -n $folder && $folder != box:* ]]; then
		caller_path path "$folder"
		# The folder, and not where the command was typed, says which box is meant.
		caller_enter "$path" || die "there is no folder '$folder'" 'for a folder of the guest, write box:PATH'
	fi
	services_select
	$browser || remote_ssh_is_chosen || browser=true
	if $browser; then browser_prepare; else remote_ssh_prepare; fi
	box_start
	path=$(vscode_guest_folder "$folder")
	if $browser; then
		service_open vscode-server "/?folder=$(url_escape "$path")" "$open"
	else
		as_caller "$(vscode_command)" --folder-uri "vscode-remote://ssh-remote+aibox-$BOX$(url_escape "$path")" </dev/null >&2 ||
			die 'VS Code did not start' "use the browser: $(box_command vscode --browser)"
	fi
}

vscode_guest_folder() {
	local guest
	if [[ $1 == box:/* ]]; then
		guest=${1#box:}
	elif [[ $1 == box:* ]]; then
		guest=/home/agent/${1#box:}
	elif ! guest_path_of guest "$CALLER_DIR"; then
		[[ -z $1 ]] || die "$CALLER_DIR is not shared with box '$BOX'" \
			"share it: $(box_command config add mounts "$(quoted "{host: $CALLER_DIR, writable: true}")")"
		if has_share; then guest=${CONFIG[share]}; else clone_read _ guest || guest=/home/agent; fi
	fi
	printf %s "$guest"
}

# Fails when the user takes the browser in its place. Asks until they have once agreed.
remote_ssh_is_chosen() {
	local instead
	instead="use the editor in a browser: $(box_command vscode --browser)"
	vscode_is_installed || die "VS Code's 'code' command is not on PATH" "install it, or $instead"
	if [[ -e $STATE_DIR/remote-ssh-accepted ]]; then return 0; fi
	note 'Remote-SSH trusts the remote end: whatever controls the box can run code on this computer through' \
		"VS Code, outside the box. With --browser, the editor stays inside your browser's sandbox."
	if confirm 'Use Remote-SSH all the same?'; then
		write_file "$STATE_DIR/remote-ssh-accepted" true
	elif interactive && confirm 'Open the editor in a browser?' yes; then
		return 1
	else
		die 'nothing was opened' "$instead"
	fi
}

remote_ssh_prepare() {
	local rules
	ssh_entry_install
	vscode_offer_extension || die 'VS Code lacks the Remote-SSH extension' "install it: $(vscode_command) --install-extension $REMOTE_SSH"
	config_list rules allow
	if [[ ${CONFIG[network]} == none ]]; then
		note "Box '$BOX' has no network, so VS Code will download its server here and copy it in."
	elif [[ ${CONFIG[network]} != open && " ${rules[*]} " != *' preset:vscode '* ]]; then
		config_change "$BOX_CONFIG" add allow preset:vscode
		live_apply
		note "Allowed the hosts of VS Code's server and extensions. To undo: $(box_command net remove preset:vscode)"
		preset_warn preset:vscode
	fi
}

browser_prepare() {
	if service_exists vscode-server; then return 0; fi
	confirm "Box '$BOX' does not have the editor yet. Install it now?" yes ||
		die "vscode-server is not installed in box '$BOX'" "add it: $(box_command setup vscode-server)"
	harness_add vscode-server
}
