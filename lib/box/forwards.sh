# The link's forwards. They are added to a running master, so that one busy port breaks no other.
# BOX_RUN/forwards lists those in place, as "-L SPEC" or "-R SPEC" lines.

use base/lines settings/read runtime/supervisors vm/link ports/host-ports ports/lan ports/service-secrets
use ports/services box/doors

# "localhost" makes the guest's sshd try both ::1 and 127.0.0.1.
local_forward() {
	printf -- '-L 127.0.0.1:%s:localhost:%s\n' "$1" "$2"
}

forwards_of_settings() {
	local port socket name line
	while read -r port socket; do
		printf -- '-R 127.0.0.1:%s:%s\n' "$port" "$socket"
	done < <(doors_forwards)
	for name in "${SERVICES[@]}"; do
		service_forward line "$name"
		printf '%s\n' "$line"
	done
}

# Services come before sessions, so that they win a port that both want.
forwards_wanted() {
	local file
	if [[ -s $BOX_RUN/forwards.settings ]]; then printf '%s\n' "$(<"$BOX_RUN/forwards.settings")"; fi
	lan_forwards
	for file in "$BOX_RUN"/sessions/*.forwards; do
		file=${file##*/}
		if process_alive "sessions/${file%.forwards}"; then cat -- "$BOX_RUN/sessions/$file" || true; fi
	done
}

forward_is_active() {
	grep -qsxF -- "$1" "$BOX_RUN/forwards"
}

# forward_request forward|cancel LINE...
forward_request() {
	local line options=()
	for line in "${@:2}"; do
		options+=("${line%% *}" "${line#* }")
	done
	link_client_command
	timeout 20 "${LINK_SSH[@]}" -O "$1" "${options[@]}" guest </dev/null >/dev/null 2>&1
}

forward_is_to_console() {
	[[ $1 =~ ^-L\ 127\.0\.0\.1:([0-9]+): ]] && is_console_port "${BASH_REMATCH[1]}"
}

# For a new master, which has none.
forwards_forget() {
	lock_forwards
	rm -f -- "$BOX_RUN"/{master/control,forwards}
	unlock_forwards
}

lock_forwards() {
	lock "forwards-$BOX" "the forwards of box '$BOX'"
}

unlock_forwards() {
	unlock "forwards-$BOX"
}

# forwards_sync [log]: makes the master's forwards the wanted ones. It loads the settings anew, since the caller's may
# be hours old. A fault in them, as in the middle of an edit, must not cost a running box its forwards. The tunnel
# passes "log", so that the user and the log are each told once of a forward that failed.
# shellcheck disable=SC2120 # The argument is optional.
forwards_sync() {
	local lines audience=${1:-user}
	[[ -d $BOX_RUN ]] || return 0
	lock_forwards
	if (config_load) 2>/dev/null; then
		config_load
		services_prepare
		lan_plan
		if [[ $audience == user && -e $BOX_RUN/lan.permanent ]]; then tunnel_wake; fi
		forwards_of_settings >"$BOX_RUN/forwards.settings"
	else
		warn "the settings of box '$BOX' have a fault, so its forwards stay as they were" "see it: $(box_command config check)"
	fi
	if [[ -S $BOX_RUN/master/control ]] && process_alive tunnel/master; then
		mapfile -t lines < <(forwards_wanted)
		forwards_replace "${lines[@]}"
		forwards_report "$audience"
	fi
	unlock_forwards
}

# forwards_replace LINE...: also lists those that failed, in BOX_RUN/forwards.failed.
forwards_replace() {
	local line active in_place=() missing=() failed=()
	local -A state=()
	for line; do
		if forward_is_to_console "$line"; then failed+=("$line"); else state[$line]=missing; fi
	done
	read_lines active "$BOX_RUN/forwards"
	for line in "${active[@]}"; do
		if [[ -n ${state[$line]-} ]]; then
			state[$line]=placed in_place+=("$line")
		else
			forward_request cancel "$line" || true
		fi
	done
	for line; do
		[[ ${state[$line]-} == missing ]] || continue
		state[$line]=asked missing+=("$line")
		if [[ $line == '-L /'* ]]; then rm -f -- "$(cut -d : -f 1 <<<"${line#* }")"; fi
	done
	# One request usually does. Asking again for a forward that is in place succeeds.
	if ((${#missing[@]} > 1)) && forward_request forward "${missing[@]}"; then
		in_place+=("${missing[@]}") missing=()
	fi
	for line in "${missing[@]}"; do
		if forward_request forward "$line"; then in_place+=("$line"); else failed+=("$line"); fi
	done
	write_file "$BOX_RUN/forwards" print_lines "${in_place[@]}"
	print_lines "${failed[@]}" >"$BOX_RUN/forwards.failed"
}

# Whether a later sync could change anything by itself: a port may come free, an address change, a shell be killed.
forwards_unsettled() {
	local sessions=("$BOX_RUN"/sessions/*.forwards)
	[[ -s $BOX_RUN/forwards.failed || -e $BOX_RUN/lan.permanent ]] || ((${#sessions[@]}))
}

forwards_report() {
	local line failed told record=$BOX_RUN/forwards.told-$1
	process_alive tunnel/master || return 0
	read_lines failed "$BOX_RUN/forwards.failed"
	read_lines told "$record"
	for line in "${failed[@]}"; do
		[[ " ${told[*]} " == *" $line "* ]] || forward_report_failure "$line"
	done
	print_lines "${failed[@]}" >"$record"
}

forward_report_failure() {
	local port=${1#*:} name line obstacle
	port=${port%%:*}
	case $1 in
	-R*)
		warn "port $port in the guest is in use, so the host's is not reachable there" "see who has it: $(box_command exec sudo ss -ltnp)"
		return
		;;
	'-L /'*)
		warn "the link could not carry a service to the LAN" "see why: $(box_command tunnel logs)"
		return
		;;
	esac
	ports_survey "$BOX"
	obstacle=$(port_obstacle "$port") || obstacle='is in use'
	if grep -qsF -- "-L 127.0.0.1:$port:" "$BOX_RUN/forwards"; then obstacle='is taken by another forward of this box'; fi
	ports_survey
	for name in "${SERVICES[@]}"; do
		service_forward line "$name"
		[[ $line == "$1" ]] || continue
		warn "port $port on the host $obstacle, so service '$name' is not forwarded" \
			"move it: $(service_move_command "$name" "$(port_next_free "$port")")"
		return
	done
	warn "port $port on the host $obstacle, so it is not forwarded" "use a free one: $(port_next_free "$port"):${1##*:}"
}
