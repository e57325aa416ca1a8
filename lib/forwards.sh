# shellcheck shell=bash
# The link's forwards. Each is added to the master alone, so that one busy port breaks no other.
# BOX_RUN/forwards lists those in place, as "-L SPEC" or "-R SPEC" lines.

use link doors config

# The console moves to the next free port, so it has a range.
CONSOLE_PORT_COUNT=10

# parse_port_pair PORT|HOST:GUEST: sets HOST_PORT and GUEST_PORT.
parse_port_pair() {
	[[ $1 =~ ^([1-9][0-9]{0,4})(:([1-9][0-9]{0,4}))?$ ]] || usage_error "'$1' is not PORT or HOST_PORT:GUEST_PORT"
	HOST_PORT=${BASH_REMATCH[1]} GUEST_PORT=${BASH_REMATCH[3]:-${BASH_REMATCH[1]}}
	((HOST_PORT <= 65535 && GUEST_PORT <= 65535)) || usage_error "'$1': ports go up to 65535"
}

# A guest's page there could leave a service worker behind, in the console's origin.
is_console_port() {
	(($1 >= CONFIG['web-port'] && $1 < CONFIG['web-port'] + CONSOLE_PORT_COUNT))
}

# "localhost" makes the guest's sshd try both ::1 and 127.0.0.1.
local_forward() {
	printf -- '-L 127.0.0.1:%s:localhost:%s\n' "$1" "$2"
}

forwards_wanted() {
	local port socket file
	while read -r port socket; do
		printf -- '-R 127.0.0.1:%s:%s\n' "$port" "$socket"
	done < <(doors_forwards)
	for file in "$BOX_RUN"/sessions/*.forwards; do
		file=${file##*/}
		if process_alive "sessions/${file%.forwards}"; then cat -- "$BOX_RUN/sessions/$file"; fi
	done
}

forward_is_active() {
	grep -qsxF -- "$1" "$BOX_RUN/forwards"
}

# forward_request forward|cancel LINE
forward_request() {
	link_client_command
	timeout 20 "${LINK_SSH[@]}" -O "$1" "${2%% *}" "${2#* }" guest </dev/null >/dev/null 2>&1
}

# Makes the master's forwards the wanted ones. Needs config_load.
forwards_sync() {
	local line lines=() active=()
	local -A wanted=() in_place=()
	[[ -S $BOX_RUN/link.ctl ]] || return 0
	lock "forwards-$BOX" "the forwards of box '$BOX'"
	mapfile -t lines < <(forwards_wanted)
	for line in "${lines[@]}"; do wanted[$line]=1; done
	[[ ! -f $BOX_RUN/forwards ]] || mapfile -t active <"$BOX_RUN/forwards"
	for line in "${active[@]}"; do
		if [[ -n ${wanted[$line]-} ]]; then in_place[$line]=1; else forward_request cancel "$line" || true; fi
	done
	for line in "${lines[@]}"; do
		[[ -z ${in_place[$line]-} ]] || continue
		if forward_request forward "$line"; then in_place[$line]=1; else forward_report_busy "$line"; fi
	done
	for line in "${!in_place[@]}"; do printf '%s\n' "$line"; done >"$BOX_RUN/forwards"
	unlock "forwards-$BOX"
}

forward_report_busy() {
	local port=${1#*:}
	port=${port%%:*}
	if [[ $1 == -L* ]]; then
		warn "port $port on the host is in use, or reserved for root, so it is not forwarded" "see who has it: ss -ltnp 'sport = :$port'"
	else
		warn "port $port in the guest is in use, so the host's is not reachable there" "see who has it: $(box_command exec sudo ss -ltnp)"
	fi
}
