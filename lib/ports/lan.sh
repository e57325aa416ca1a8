# Exposing a service on the LAN. BOX_RUN/lan/NAME records an exposure, so none outlives the box's
# run unless the settings ask for it again. The tunnel runs a relay (helpers/lan) for each record.
# The relay uses a socket of the link and not the port on 127.0.0.1, which another program may hold.

use settings/read ports/host-ports ports/services

# lan_read MAP NAME: gives the exposure's address, port, target and end (a time, "never" or "permanent"). Fails if there
# is none, or if it is over.
lan_read() {
	local -n lan_fields=$1
	local address port target end
	[[ -f $BOX_RUN/lan/$2 ]] || return 1
	{ read -r address port target end <"$BOX_RUN/lan/$2"; } 2>/dev/null || return 1
	# shellcheck disable=SC2034 # The caller's map.
	lan_fields=([address]=$address [port]=$port [target]=$target [end]=$end)
	[[ $end == [0-9]* ]] || return 0
	((EPOCHSECONDS < end)) && ! lan_relay_said "$2" ended
}

lan_is_exposed() {
	local -A exposure=()
	lan_read exposure "$1"
}

lan_relay_said() {
	local line
	[[ -f $BOX_RUN/lan/$1.said ]] || return 1
	while read -r line; do
		if [[ $line == "$2" ]]; then return 0; fi
	done <"$BOX_RUN/lan/$1.said"
	return 1
}

lan_is_open() {
	lan_is_exposed "$1" && process_alive "tunnel/lan-$1" && lan_relay_said "$1" listening
}

# lan_names ARRAY: the services that have a record.
lan_names() {
	local -n lan_found=$1
	local lan_file
	lan_found=()
	for lan_file in "$BOX_RUN"/lan/*; do
		[[ ${lan_file##*/} == *.* ]] || lan_found+=("${lan_file##*/}")
	done
}

# lan_record NAME ADDRESS END. This function, lan_close and lan_plan need the lock on the forwards.

# lan_record NAME ADDRESS END
lan_record() {
	local record="$2 ${SERVICE_PORT[$1]} ${SERVICE_TARGET[$1]} $3"
	if [[ -f $BOX_RUN/lan/$1 && $(<"$BOX_RUN/lan/$1") == "$record" ]]; then return 0; fi
	lan_close "$1"
	write_file "$BOX_RUN/lan/$1" echo "$record"
}

lan_close() {
	rm -f -- "$BOX_RUN/lan/$1"
	process_stop "tunnel/lan-$1"
	rm -f -- "$BOX_RUN/lan/$1.said"
}

# Brings the records in line with the settings and the time. Needs services_load.
lan_plan() {
	local name names address
	lan_names names
	for name in "${names[@]}"; do
		lan_still_holds "$name" || lan_close "$name"
	done
	if [[ -e $BOX_RUN/lan.permanent ]]; then rm -f -- "$BOX_RUN/lan.permanent"; fi
	for name in "${SERVICES[@]}"; do
		lan_is_permanent "$name" || continue
		: >"$BOX_RUN/lan.permanent"
		if is_console_port "${SERVICE_PORT[$name]}"; then continue; fi
		if address=$(lan_default_address); then lan_record "$name" "$address" permanent; else lan_close "$name"; fi
	done
}

lan_is_permanent() {
	[[ ${CONFIG[services.$1.lan]-} == true ]]
}

# Whether an exposure may stay. The user agreed to one port and one target, so it ends when the service's name means
# another.
lan_still_holds() {
	local -A exposure=()
	lan_read exposure "$1" && service_exists "$1" || return 1
	[[ ${exposure[port]} == "${SERVICE_PORT[$1]}" && ${exposure[target]} == "${SERVICE_TARGET[$1]}" ]] || return 1
	if [[ ${exposure[end]} == permanent ]]; then lan_is_permanent "$1"; fi
}

lan_forwards() {
	local name names
	local -A exposure=()
	lan_names names
	for name in "${names[@]}"; do
		if lan_read exposure "$name"; then printf -- '-L %s/master/lan-%s.sock:%s\n' "$BOX_RUN" "${exposure[port]}" "${exposure[target]}"; fi
	done
}

# lan_relay NAME: becomes the relay.
lan_relay() {
	local -A exposure=()
	lan_read exposure "$1" || exit 0
	[[ ${exposure[end]} == [0-9]* ]] || exposure[end]=0
	exec setpriv --pdeathsig TERM "$AIBOX_BIN/aibox-lan" "${exposure[address]}" "${exposure[port]}" "$BOX_RUN/master/lan-${exposure[port]}.sock" "${exposure[end]}" \
		>>"$BOX_RUN/lan/$1.said" 2>&1
}

# Prints "INTERFACE ADDRESS" for each IPv4 address of the host, loopback aside.
lan_addresses() {
	have ip || die "the ip program is missing" "install the package iproute2 (iproute on Fedora)"
	ip -4 -oneline address show up scope global | awk '{ sub(/\/.*/, "", $4); print $2, $4 }'
}

# The host's address on a private network: that of the default route, else any that does not
# belong to a VPN or to containers. A public address is only ever used by name.
lan_default_address() {
	local routed
	routed=$(ip -4 route show default 2>/dev/null | awk '{ for (i = 1; i < NF; i++) if ($i == "dev") print $(i + 1) }')
	lan_addresses | awk -v routed="${routed//$'\n'/ }" '
		$1 ~ /^(docker|br-|virbr|lxc|lxd|incus|podman|cni|tun|tap|wg|ppp|tailscale|zt)/ { next }
		$2 ~ /^(10\.|192\.168\.|172\.(1[6-9]|2[0-9]|3[01])\.)/ && !($1 in address) { address[$1] = $2; order[++count] = $1 }
		END {
			routes = split(routed, devices, " ")
			for (i = 1; i <= routes; i++) if (devices[i] in address) { print address[devices[i]]; exit }
			if (!count) exit 1
			print address[order[1]]
		}'
}
