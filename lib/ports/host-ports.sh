# The host's ports: who has which. A port stays a box's while the box is off, so that a bookmark
# never leads to another box. Needs config_load.

use settings/read ports/services

# The console moves to the next free port, so it has a range.
CONSOLE_PORT_COUNT=10

declare -gA PORT_HOLDER=()

# parse_port_pair PORT|HOST:GUEST: sets HOST_PORT and GUEST_PORT.
parse_port_pair() {
	[[ $1 =~ ^([1-9][0-9]{0,4})(:([1-9][0-9]{0,4}))?$ ]] || usage_error "'$1' is not PORT or HOST_PORT:GUEST_PORT"
	HOST_PORT=${BASH_REMATCH[1]} GUEST_PORT=${BASH_REMATCH[3]:-${BASH_REMATCH[1]}}
	((HOST_PORT <= 65535 && GUEST_PORT <= 65535)) || usage_error "'$1': ports go up to 65535"
}

# Whether the console may use that port. No guest gets one of those, since its page could leave a service worker in the
# browser, which would later see the console's token.
is_console_port() {
	(($1 >= CONFIG['web-port'] && $1 < CONFIG['web-port'] + CONSOLE_PORT_COUNT))
}

# Each prints "PORT HOLDER" lines.
ports_of_listeners() {
	local port
	while read -r port; do
		printf '%d another program\n' "0x$port"
	done < <(grep -shoP '^ *\d+: (0{8}|0100007F|0{32}|0{16}FFFF00000100007F):\K[0-9A-F]{4}(?= \S+ 0A )' /proc/net/tcp{,6})
}

ports_of_box() (
	local name line
	use vm/link
	box_paths "$1"
	if link_is_up && [[ -f $BOX_RUN/forwards ]]; then
		while read -r line; do
			if [[ $line =~ ^-L\ 127\.0\.0\.1:([0-9]+): ]]; then echo "${BASH_REMATCH[1]} a shell of box '$BOX'"; fi
		done <"$BOX_RUN/forwards"
	fi
	config_load 2>/dev/null
	services_load
	for name in "${SERVICES[@]}"; do
		[[ -z ${SERVICE_PORT[$name]} ]] || echo "${SERVICE_PORT[$name]} service '$name' of box '$BOX'"
	done
)

# ports_survey [BOX]: fills PORT_HOLDER, leaving out the claims of that box.
# shellcheck disable=SC2120 # Most callers leave out none.
ports_survey() {
	local port holder name
	PORT_HOLDER=()
	while read -r port holder; do
		PORT_HOLDER[$port]=$holder
	done < <(
		ports_of_listeners
		for name in $(box_names); do
			[[ $name == "${1-}" ]] || ports_of_box "$name" || true
		done
	)
}

# port_obstacle PORT: prints why the port cannot be had, or fails if it can. Needs ports_survey.
port_obstacle() {
	local lowest=1024
	{ read -r lowest </proc/sys/net/ipv4/ip_unprivileged_port_start; } 2>/dev/null || true
	if is_console_port "$1"; then
		echo "is kept for aibox's console"
	elif [[ -n ${PORT_HOLDER[$1]-} ]]; then
		echo "is taken by ${PORT_HOLDER[$1]}"
	elif (($1 < lowest && EUID != 0)); then
		echo 'is reserved for root'
	elif (($1 < lowest)); then
		echo "needs root's rights, which the link gives up"
	else
		return 1
	fi
}

# port_next_free PORT: the first from there on, going round at the end. Needs ports_survey.
port_next_free() {
	local port=$(($1 < 1024 ? $1 + 8000 : $1)) tries
	for ((tries = 0; tries < 65536; tries++)); do
		port_obstacle "$port" >/dev/null || {
			echo "$port"
			return
		}
		port=$((port == 65535 ? 1024 : port + 1))
	done
	die 'the host has no free port'
}
