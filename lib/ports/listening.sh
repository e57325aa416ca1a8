# In "aibox status": the ports that a session forwards for now, and those of the guest that nothing forwards yet.
# All need services_load and services_probe.

use base/lines ports/service-state ports/services

LISTENING_MOST=20
# From here on, the kernel chose the number, for a program that is not meant to be visited.
LISTENING_FIRST_RANDOM_PORT=32768
# The guest's TLS server for brokered APIs, which must not be offered: whoever reached it could use the tokens.
LISTENING_API_PORT=3134

# Prints "HOST_PORT GUEST_PORT" for each forward that is in place and belongs to no service.
listening_print_temporary() {
	local line lasting=''
	if [[ -f $BOX_RUN/forwards.settings ]]; then lasting=$(<"$BOX_RUN/forwards.settings"); fi
	for line in "${!FORWARDED[@]}"; do
		[[ $line =~ ^-L\ 127\.0\.0\.1:([0-9]+):localhost:([0-9]+)$ ]] || continue
		has_line "$lasting" "$line" || echo "${BASH_REMATCH[1]} ${BASH_REMATCH[2]}"
	done | sort -n
}

# Prints each port on which a program of the guest listens, unless a forward leads to it or comes from it.
listening_print_unforwarded() {
	local key port forwards ports=()
	[[ -n ${PROBED[end]-} ]] || return 0
	forwards=$(<"$BOX_RUN/forwards")$'\n'
	for key in "${!PROBED[@]}"; do
		[[ $key =~ ^[0-9A-F]{4}$ ]] || continue
		port=$((16#$key))
		((port < LISTENING_FIRST_RANDOM_PORT && port != LISTENING_API_PORT)) || continue
		[[ $forwards == *@(":localhost:$port"$'\n'|"-R 127.0.0.1:$port:")* || " ${SERVICE_LISTEN[*]} " == *" $port "* ]] || ports[port]=$port
	done
	ports=("${ports[@]}")
	((${#ports[@]} == 0)) || printf '%s\n' "${ports[@]:0:LISTENING_MOST}"
}

listening_json() {
	local host guest forwards='' listening=null
	while read -r host guest; do
		forwards+=${forwards:+,}"{\"host_port\":$host,\"guest_port\":$guest}"
	done < <(listening_print_temporary)
	if [[ -n ${PROBED[end]-} ]]; then
		listening=$(listening_print_unforwarded)
		listening=[${listening//$'\n'/,}]
	fi
	printf '"forwards":[%s],"listening":%s' "$forwards" "$listening"
}

listening_text() {
	local host guest
	while read -r host guest; do
		printf 'Forward\thttp://127.0.0.1:%s leads to port %s until its session ends\n' "$host" "$guest"
	done < <(listening_print_temporary)
	for guest in $(listening_print_unforwarded); do
		printf 'Listening\tport %s; to reach it from here: %s\n' "$guest" "$(box_command service add "port-$guest" "$guest")"
	done
}
