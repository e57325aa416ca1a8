# Each service's URL, and whether anything answers there. The host's end of a forward always accepts,
# so the guest is asked: once, however many services there are. Its answer is hostile.

use vm/link ports/lan ports/services

SERVICE_PROBE_SECONDS=5
SERVICE_PROBE_BYTES=65536

declare -gA PROBED=() FORWARDED=()
PROBE_ANSWER=

# Sends the question to the guest and does not wait, so that the guest works on its answer while the host reads the
# settings.
services_ask_guest() {
	local line
	if [[ -n ${FORWARDED[link]-} || ! -f $BOX_RUN/forwards ]] || ! link_is_up; then return 0; fi
	FORWARDED[link]=1
	while read -r line; do
		if [[ $line == '-L 127.0.0.1:'* ]]; then FORWARDED[$line]=1; fi
	done <"$BOX_RUN/forwards"
	exec {PROBE_ANSWER}< <(link_run "$SERVICE_PROBE_SECONDS" '. /aibox/services/guest/web-login/probe; printf "\0"' </dev/null 2>/dev/null)
}

services_probe() {
	local line answer=''
	services_ask_guest
	[[ -n $PROBE_ANSWER ]] || return 0
	# The read has its own time limit, since the SSH master keeps the pipe open for as long as the guest is silent. The
	# answer ends in a NUL, so that the read need not wait for the guest's shell to exit.
	read -r -d '' -t "$SERVICE_PROBE_SECONDS" -n "$SERVICE_PROBE_BYTES" -u "$PROBE_ANSWER" answer || true
	PROBE_ANSWER=
	while read -r line; do
		if [[ $line =~ ^([0-9A-F]{4}|end)$ ]]; then
			PROBED[$line]=up
		elif [[ $line =~ ^unit\ ([a-z-]+)\ (up|starting|idle)$ ]]; then
			PROBED["unit ${BASH_REMATCH[1]}"]=${BASH_REMATCH[2]}
		fi
	done <<<"$answer"
}

# service_look NAME: sets SERVICE_STATE, and SERVICE_URL only while that port leads to this box.
service_look() {
	local line port=socket
	service_forward line "$1"
	SERVICE_URL=
	if [[ -z ${FORWARDED[link]-} ]]; then
		SERVICE_STATE=off
	elif [[ -z ${FORWARDED[$line]-} ]]; then
		SERVICE_STATE=blocked
	else
		SERVICE_URL=http://127.0.0.1:${SERVICE_PORT[$1]} SERVICE_STATE=unknown
		[[ ${SERVICE_LISTEN[$1]} == /* ]] || printf -v port '%04X' "${SERVICE_LISTEN[$1]}"
		[[ -z ${PROBED[end]-} ]] || SERVICE_STATE=down
		if service_is_built_in "$1"; then SERVICE_STATE=${PROBED["unit $1"]:-$SERVICE_STATE}; fi
		SERVICE_STATE=${PROBED[$port]:-$SERVICE_STATE}
	fi
}

service_lan_json() {
	local url=null expires=null permanent=false
	local -A exposure=()
	if lan_is_permanent "$1"; then permanent=true; fi
	if lan_is_open "$1" && lan_read exposure "$1"; then
		url=\"http://${exposure[address]}:${exposure[port]}\"
		if [[ ${exposure[end]} == [0-9]* ]]; then expires=${exposure[end]}; fi
	elif ! $permanent; then
		printf null
		return
	fi
	printf '{"url":%s,"expires":%s,"permanent":%s}' "$url" "$expires" "$permanent"
}

# Names, ports and states are of forms that need no escaping.
services_json() {
	local name separator='' guest_port url built_in
	services_load
	services_probe
	printf '['
	for name in "${SERVICES[@]}"; do
		service_look "$name"
		guest_port=${SERVICE_LISTEN[$name]} url=${SERVICE_URL:+\"$SERVICE_URL\"} built_in=false
		if [[ $guest_port == /* ]]; then guest_port=null; fi
		if service_is_built_in "$name"; then built_in=true; fi
		printf '%s{"name":"%s","host_port":%s,"guest_port":%s,"url":%s,"state":"%s","built_in":%s,"lan":' \
			"$separator" "$name" "${SERVICE_PORT[$name]:-null}" "$guest_port" "${url:-null}" "$SERVICE_STATE" "$built_in"
		service_lan_json "$name"
		printf '}'
		separator=,
	done
	printf ']'
}

service_state_text() {
	case $SERVICE_STATE in
	up) printf '● %s' "$SERVICE_URL" ;;
	idle) printf '◐ %s  starts at the first visit' "$SERVICE_URL" ;;
	starting) printf '◐ %s  starting' "$SERVICE_URL" ;;
	unknown) printf '? %s  the guest did not answer' "$SERVICE_URL" ;;
	off) printf '○ off%s' "${SERVICE_PORT[$1]:+, port ${SERVICE_PORT[$1]}}" ;;
	blocked) printf '○ port %s on the host is taken; move it: %s' "${SERVICE_PORT[$1]}" "$(service_move_command "$1")" ;;
	down)
		if service_is_built_in "$1"; then
			printf '○ %s  failed, or not installed; see: %s' "$SERVICE_URL" "$(box_command service logs "$1")"
		else
			printf '○ %s  nothing listens on port %s in the guest' "$SERVICE_URL" "${SERVICE_LISTEN[$1]}"
		fi
		;;
	esac
}

service_lan_text() {
	local -A exposure=()
	if lan_is_open "$1" && lan_read exposure "$1"; then
		printf '  LAN: http://%s:%s' "${exposure[address]}" "${exposure[port]}"
		case ${exposure[end]} in
		permanent) printf ' (permanent)' ;;
		never) printf ' until the box stops' ;;
		*) printf ' until %(%a %H:%M)T' "${exposure[end]}" ;;
		esac
	elif lan_is_permanent "$1"; then
		printf '  LAN: permanent, but not open now'
	fi
}

services_text() {
	local name
	services_load
	services_probe
	for name in "${SERVICES[@]}"; do
		service_look "$name"
		printf '%s\t' "$name"
		service_state_text "$name"
		service_lan_text "$name"
		echo
	done
}
