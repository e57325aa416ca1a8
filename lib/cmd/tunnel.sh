#: aibox tunnel start|stop|restart
#: aibox tunnel status [--json]
#: aibox tunnel logs [--follow]
#: aibox tunnel install|uninstall
#: aibox tunnel lan on SERVICE... [--timeout 2h|--no-timeout|--permanent]
#:                                [--address IP] [--yes]
#: aibox tunnel lan off [SERVICE...]
#:
#: Manage the box's link, and expose services on the LAN.
#:
#: The tunnel carries the box's shells, ports and network. 'aibox start' starts it
#: too. 'stop' and 'restart' end open shells, and leave the VM running. 'install'
#: has systemd start it at each login; it waits for the box, and never boots it.
#:
#: 'lan on' opens only the services named, for two hours. It asks first where aibox
#: has set no password.
#:
#:   --timeout SPAN   for another time, such as 30m
#:   --no-timeout     until the box stops
#:   --permanent      at each start of the box
#:   --address IP     on that address of the host, and not its private one
#:
#:   aibox tunnel lan on opencode --timeout 30m

use base/lines base/options settings/boxes settings/read runtime/running runtime/supervisors vm/link box/forwards
use box/lifecycle

# shellcheck disable=SC2034 # Read by action_read.
declare -gA TUNNEL_ACTIONS=(
	[start]='- 0 0'
	[stop]='--yes 0 0'
	[restart]='--yes 0 0'
	[status]='--json 0 0'
	[logs]='--follow 0 0'
	[install]='- 0 0'
	[uninstall]='- 0 0'
	[lan]="--timeout,--no-timeout,--permanent,--address,--yes 1 any 'on' or 'off'"
)

cmd_tunnel() {
	options_read '--json -f,--follow --timeout= --no-timeout --permanent --address= --yes' "$@"
	action_read TUNNEL_ACTIONS status
	[[ $ACTION == lan ]] || box_select
	"tunnel_$ACTION" "${OPERANDS[@]}"
}

tunnel_require_vm() {
	vm_refuse_cut_off
	vm_running || die "box '$BOX' is not running" "start it, and its tunnel: $(box_command start)"
}

tunnel_bring_up() {
	config_load
	process_alive tunnel || supervisor_start tunnel
	box_await_link
	forwards_sync
	note "The tunnel of box '$BOX' is up."
}

tunnel_take_down() {
	supervisor_stop tunnel 10
	link_stop_children
}

tunnel_start() {
	lock_box
	tunnel_require_vm
	tunnel_bring_up
}

tunnel_stop() {
	tunnel_confirm_end
	lock_box
	tunnel_take_down
	note "The tunnel of box '$BOX' is stopped."
}

tunnel_restart() {
	tunnel_require_vm
	tunnel_confirm_end
	lock_box
	tunnel_take_down
	tunnel_bring_up
}

tunnel_confirm_end() {
	use session/sessions
	if link_is_up; then sessions_confirm_end disconnect; fi
}

tunnel_install() {
	tunnel_unit_enable
	note "The tunnel of box '$BOX' will start at each login, and wait for the box."
}

tunnel_uninstall() {
	tunnel_unit_disable
	note "The tunnel of box '$BOX' will start only with the box."
}

tunnel_status() {
	local state=stopped supervisor='' installed=false rows=''
	if link_is_up; then
		state=up
		rows=$(tunnel_forward_rows forwards open && tunnel_forward_rows forwards.failed blocked)
	elif process_alive tunnel; then
		state=connecting
	fi
	[[ $state == stopped ]] || read -r supervisor <"$BOX_RUN/supervisor"
	if tunnel_unit_is_enabled; then installed=true; fi
	if has_option --json; then
		jq -Rnc --arg box "$BOX" --arg state "$state" --arg supervisor "$supervisor" --argjson installed "$installed" '{
			$box, $state, supervisor: (($supervisor | select(. != "")) // null), $installed,
			forwards: [inputs | select(. != "") | split("\t") | {from: .[0], to: .[1], state: .[2]}]}' <<<"$rows"
	else
		printf 'Tunnel\t%s\nAt login\t%s\n' "$state${supervisor:+ ($supervisor)}" "$($installed && echo yes || echo no)" | table
		if [[ -n $rows ]]; then printf '%s\n' "$rows" | sed 's/\t/\t-> /' | table; fi
	fi
}

# tunnel_forward_rows LIST STATE: FROM, TO and STATE for each forward in that list of the runtime folder.
tunnel_forward_rows() {
	local line lines near far
	read_lines lines "$BOX_RUN/$1"
	for line in "${lines[@]}"; do
		[[ $line =~ ^-([LR])\ (127\.0\.0\.1:[0-9]+|/[^:]+):(.*)$ ]] || continue
		if [[ ${BASH_REMATCH[1]} == L ]]; then near=host far=guest; else near=guest far=host; fi
		printf '%s %s\t%s %s\t%s\n' "$near" "${BASH_REMATCH[2]}" "$far" "${BASH_REMATCH[3]}" "$2"
	done
}

tunnel_logs() {
	local follow=()
	if has_option --follow; then follow=(--follow=name --retry); fi
	[[ -f $BOX_LOGS/tunnel.log ]] || die "the tunnel of box '$BOX' has not run yet" "start it: $(box_command start)"
	tail --lines=200 "${follow[@]}" -- "$BOX_LOGS/tunnel.log" | printable_stream
}

tunnel_lan() {
	use cmd/tunnel/lan
	case $1 in
	on) lan_on "${@:2}" ;;
	off) lan_off "${@:2}" ;;
	*) reject_word action "$1" on off ;;
	esac
}
