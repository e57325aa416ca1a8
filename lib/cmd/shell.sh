#: aibox [shell] [PORT|HOST_PORT:GUEST_PORT]...
#:
#: Open a shell in the box, starting it if needed.
#:
#: It is the guest's login shell, and starts in the current folder when that is
#: shared. Each port is forwarded from 127.0.0.1 on the host for as long as the
#: shell lasts. After Ctrl+V, the box can fetch one image from the clipboard.
#:
#:   aibox 5173 8080:80

use base/options settings/boxes settings/read ports/host-ports desktop/terminal box/lifecycle session/sessions

cmd_shell() {
	local pair folder script terminal=-T started=$EPOCHSECONDS
	options_read '' "$@"
	set -- "${OPERANDS[@]}"
	for pair; do parse_port_pair "$pair"; done
	box_select
	box_start --to-repair
	config_load
	session_folder folder
	session_script script "$folder" 'exec -l "$SHELL"'
	if [[ -t 0 ]]; then terminal=-tt; fi

	session_begin 'a shell'
	trap session_end EXIT
	session_forward "$@"
	terminal_allow_paste
	session_ssh "$terminal" "$script"
	if session_lost_link "$SESSION_STATUS"; then note "The link to box '$BOX' was lost."; fi
	session_notices "$started"
	return "$SESSION_STATUS"
}
