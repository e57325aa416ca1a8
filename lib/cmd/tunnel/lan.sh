# "aibox tunnel lan on" and "off".

use base/options settings/boxes settings/harness-folders settings/read runtime/supervisors vm/link ports/host-ports
use ports/lan ports/service-secrets ports/services box/change-settings box/forwards box/lifecycle

lan_on() {
	local names=("$@") name end=timed seconds address=${OPTIONS['--address']-}
	(($#)) || usage_error "'tunnel lan on' needs the name of a service"
	(($(options_count --timeout --no-timeout --permanent) <= 1)) || usage_error 'choose one of --timeout, --no-timeout and --permanent'
	if has_option --no-timeout; then end=never; fi
	if has_option --permanent; then end=permanent; fi
	if [[ $end == permanent && -n $address ]]; then
		usage_error '--permanent finds the address anew at each start, so it takes no --address'
	fi
	seconds=$(lan_seconds "${OPTIONS['--timeout']-2h}")

	services_select
	for name in "${names[@]}"; do service_require "$name"; done
	services_prepare
	if [[ $end != permanent ]] || link_is_up; then
		box_require_up
		address=$(lan_choose_address "$address")
	fi
	for name in "${names[@]}"; do lan_confirm "$name"; done
	if [[ $end == timed ]]; then end=$((EPOCHSECONDS + seconds)); fi
	for name in "${names[@]}"; do lan_expose "$name" "$address" "$end"; done
}

lan_seconds() {
	local seconds
	seconds=$(config_normalise duration "$1" 2>/dev/null) || seconds=0
	((seconds > 0)) || usage_error "'$1' is not a time span such as 90s, 30m or 2h"
	echo "$seconds"
}

lan_choose_address() {
	local addresses
	addresses=$(lan_addresses | cut -d ' ' -f 2 | paste -sd ' ')
	if [[ -z $1 ]]; then
		lan_default_address || die 'the host has no address on a private network' "name another with --address; it has: ${addresses:-none}"
	else
		[[ $1 =~ ^[0-9.]+$ && " $addresses " == *" $1 "* ]] || die "'$1' is not an IPv4 address of this host" "it has: ${addresses:-none}"
		echo "$1"
	fi
}

lan_confirm() {
	if is_console_port "${SERVICE_PORT[$1]}"; then
		die "port ${SERVICE_PORT[$1]} is kept for aibox's console" "move the service: $(service_move_command "$1")"
	fi
	service_is_built_in "$1" ||
		confirm "aibox puts no password in front of '$1'. Let everyone on the network reach it?" ||
		die 'nothing was exposed'
}

lan_save() {
	service_configure "$1" lan "$2"
	config_load
	services_load
}

lan_stop_saving() {
	lan_save "$1" false
	note "$1 is no longer exposed at each start."
}

# lan_expose NAME ADDRESS END
lan_expose() {
	local name=$1 saved=false cause
	if [[ $3 == permanent ]] && ! lan_is_permanent "$name"; then
		lan_save "$name" true
		saved=true
	elif [[ $3 != permanent ]] && lan_is_permanent "$name"; then
		lan_stop_saving "$name"
	fi
	if [[ -z $2 ]]; then
		note "$name will be on the LAN whenever box '$BOX' runs."
		return
	fi
	lock_forwards
	lan_record "$name" "$2" "$3"
	# The tunnel does not retry a relay that has reported a failure, so the old report is removed.
	process_alive "tunnel/lan-$name" || rm -f -- "$BOX_RUN/lan/$name.said"
	forwards_sync
	if lan_await "$name"; then
		lan_announce "$name"
		return
	fi
	cause=$(sed 's/^aibox-lan: //' "$BOX_RUN/lan/$name.said" 2>/dev/null) || cause='the tunnel did not answer'
	if $saved; then lan_save "$name" false; fi
	lan_withdraw "$name"
	die "$name was not exposed: $cause" "give it another port: $(service_move_command "$name")" "or see: $(box_command tunnel logs)"
}

# Waits for the relay. The tunnel misses a signal that comes just before it starts to wait, so the signal is repeated.
lan_await() {
	local tries
	for ((tries = 0; tries < 20; tries++)); do
		tunnel_wake
		if wait_until 1 test -s "$BOX_RUN/lan/$1.said"; then break; fi
	done
	wait_until 1 lan_is_open "$1"
}

lan_announce() {
	local until needs_https
	local -A exposure=()
	lan_read exposure "$1"
	case ${exposure[end]} in
	permanent) until='whenever the box runs' ;;
	never) until='until the box stops' ;;
	*) printf -v until 'until %(%a %H:%M:%S)T' "${exposure[end]}" ;;
	esac
	echo "http://${exposure[address]}:${exposure[port]}"
	note "$1 is on the LAN $until, unencrypted." "end it: $(box_command tunnel lan off "$1")"
	if service_is_built_in "$1"; then
		note "  its password: $(box_command service password "$1")"
		read_field needs_https NEEDS_HTTPS "${HARNESS_FOLDER[$1]}/service"
		[[ -z $needs_https ]] ||
			note "Browsers keep parts of $1 from working over plain HTTP on a LAN. docs/services.md has ways round that."
	fi
	lan_firewall_hint "${exposure[address]}" "${exposure[port]}" "${exposure[end]}"
}

# lan_firewall_hint ADDRESS PORT END: only root may read the rules, so this tells that a firewall is on, not that it
# blocks the port.
lan_firewall_hint() {
	local firewall fix
	if grep -qsix 'ENABLED=yes' /etc/ufw/ufw.conf; then
		firewall=ufw fix="sudo ufw allow to $1 port $2 proto tcp"
	elif system_unit_is_active firewalld; then
		firewall=firewalld fix="sudo firewall-cmd --add-port=$2/tcp"
		if [[ $3 == [0-9]* ]]; then fix+=" --timeout=$(($3 - EPOCHSECONDS))"; fi
	elif system_unit_is_active nftables; then
		firewall=nftables fix="sudo nft insert rule inet filter input tcp dport $2 accept"
	elif system_unit_is_active iptables netfilter-persistent; then
		firewall=iptables fix="sudo iptables -I INPUT -p tcp --dport $2 -j ACCEPT"
	else
		return 0
	fi
	note "This host's firewall ($firewall) is on. If other devices cannot connect:" "$fix"
}

system_unit_is_active() {
	have systemctl && systemctl is-active --quiet "$@" 2>/dev/null
}

# lan_withdraw NAME...
lan_withdraw() {
	local name
	[[ -d $BOX_RUN ]] || return 0
	lock_forwards
	for name; do lan_close "$name"; done
	unlock_forwards
}

# What is open is closed before the settings are read, so that a fault in them cannot keep it open.
lan_off() {
	local name names exposed=()
	((${#OPTIONS[@]} == 0)) || usage_error "'tunnel lan off' has no ${OPTIONS_IN_ORDER[0]}"
	box_select
	lan_names names
	for name in "${names[@]}"; do
		if lan_is_exposed "$name" && [[ $# == 0 || " $* " == *" $name "* ]]; then exposed+=("$name"); fi
	done
	lan_withdraw "${exposed[@]}"
	((${#exposed[@]} == 0)) || note "Off the LAN: ${exposed[*]}"

	services_select
	for name; do service_require "$name"; done
	(($#)) || set -- "${SERVICES[@]}"
	for name; do
		lan_is_permanent "$name" || continue
		lan_stop_saving "$name"
		exposed+=("$name")
	done
	forwards_sync
	((${#exposed[@]})) || note 'There was nothing to take off the LAN.'
}

# service_configure NAME KEY VALUE: in the box's file, where every entry needs a port.
service_configure() {
	if [[ $2 == port || -n ${CONFIG[services.$1.port]-} ]]; then
		config_change "$BOX_CONFIG" set "services.$1.$2" "$3"
	else
		config_change "$BOX_CONFIG" set "services.$1" "{port: ${SERVICE_PORT[$1]}, $2: $3}"
	fi
}
