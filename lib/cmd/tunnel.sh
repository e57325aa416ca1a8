# shellcheck shell=bash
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

use box/forwards base/json box/lifecycle base/lines runtime/tunnel.step runtime/supervisors

cmd_tunnel() {
	local action=${1-status} word
	(($# == 0)) || shift
	case $action in
	start | stop | restart | install | uninstall)
		for word; do
			[[ ($word == -y || $word == --yes) && $action =~ ^(stop|restart)$ ]] || reject_argument "$word"
			assume_yes
		done
		box_select
		"tunnel_$action"
		;;
	status | logs | lan) "tunnel_$action" "$@" ;;
	--json) tunnel_status --json "$@" ;;
	*) reject_word action "$action" start stop restart status logs install uninstall lan ;;
	esac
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
	! link_is_up || sessions_confirm_end disconnect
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
	local json=false word state=stopped supervisor='' installed=false forwards=() failed=()
	for word; do
		if [[ $word == --json ]]; then json=true; else reject_argument "$word"; fi
	done
	box_select
	if link_is_up; then
		state=up
		read_lines forwards "$BOX_RUN/forwards"
		read_lines failed "$BOX_RUN/forwards.failed"
	elif process_alive tunnel; then
		state=connecting
	fi
	[[ $state == stopped ]] || read -r supervisor <"$BOX_RUN/supervisor"
	! tunnel_unit_is_enabled || installed=true
	if $json; then
		printf '{%s,"installed":%s,"forwards":%s}\n' "$(json_members box "$BOX" state "$state" supervisor "$supervisor")" "$installed" \
			"$(tunnel_forward_rows | jq -Rnc '[inputs | split("\t") | {from: .[0], to: .[1], state: .[2]}]')"
	else
		printf 'Tunnel\t%s\nAt login\t%s\n' "$state${supervisor:+ ($supervisor)}" "$($installed && echo yes || echo no)" | table
		tunnel_forward_rows | sed 's/\t/\t-> /' | table
	fi
}

# FROM, TO and STATE, for the caller's "forwards" and "failed".
tunnel_forward_rows() {
	local line state near far
	for line in "${forwards[@]/%/ open}" "${failed[@]/%/ blocked}"; do
		state=${line##* } line=${line% *}
		[[ $line =~ ^-([LR])\ (127\.0\.0\.1:[0-9]+|/[^:]+):(.*)$ ]] || continue
		if [[ ${BASH_REMATCH[1]} == L ]]; then near=host far=guest; else near=guest far=host; fi
		printf '%s %s\t%s %s\t%s\n' "$near" "${BASH_REMATCH[2]}" "$far" "${BASH_REMATCH[3]}" "$state"
	done
}

tunnel_logs() {
	local word follow=()
	for word; do
		if [[ $word == -f || $word == --follow ]]; then follow=(--follow=name --retry); else reject_argument "$word"; fi
	done
	box_select
	[[ -f $BOX_LOGS/tunnel.log ]] || die "the tunnel of box '$BOX' has not run yet" "start it: $(box_command start)"
	tail --lines=200 "${follow[@]}" -- "$BOX_LOGS/tunnel.log" | printable_stream
}

tunnel_lan() {
	use cmd/tunnel/lan
	(($#)) || usage_error "'tunnel lan' needs 'on' or 'off'"
	case $1 in
	on | off) "lan_$1" "${@:2}" ;;
	*) reject_word action "$1" on off ;;
	esac
}
