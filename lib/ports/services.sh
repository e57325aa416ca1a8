# A box's services: the ports that its settings name, and the web UIs of its harnesses, which are
# "built in". Such a harness has the files services/harness/NAME/{service,serve}. Needs config_load.

use settings/boxes settings/harness settings/harness-folders settings/kinds settings/read runtime/markers

declare -ga SERVICES=()
# SERVICE_LISTEN is the server's own port or socket. SERVICE_TARGET is where the link connects.
declare -gA SERVICE_PORT=() SERVICE_LISTEN=() SERVICE_TARGET=()

# read_field VARIABLE KEY FILE: the value in a file of KEY=VALUE lines, or '' if the key or the file is missing.
read_field() {
	local field_key field_value
	printf -v "$1" ''
	[[ -f $3 ]] || return 0
	while IFS='=' read -r field_key field_value; do
		if [[ $field_key == "$2" ]]; then printf -v "$1" '%s' "$field_value"; fi
	done <"$3"
}

service_is_built_in() {
	harness_has "$1" service
}

service_exists() {
	[[ $1 =~ ^[a-z0-9_-]+$ && -n ${SERVICE_TARGET[$1]-} ]]
}

# A built-in service has no port until services_prepare has run.
services_load() {
	local name names listen port
	SERVICES=() SERVICE_PORT=() SERVICE_LISTEN=() SERVICE_TARGET=()
	box_gets services || return 0
	for name in "${HARNESSES[@]}"; do
		service_is_built_in "$name" || continue
		harness_is_wanted "$name" || continue
		SERVICES+=("$name")
		read_field listen LISTEN "${HARNESS_FOLDER[$name]}/service"
		read_field port PORT "$BOX_DATA/services/$name"
		SERVICE_LISTEN[$name]=$listen SERVICE_TARGET[$name]=/run/aibox/web-login/$name.sock
		SERVICE_PORT[$name]=${CONFIG[services.$name.port]:-$port}
	done
	config_list names services
	for name in "${names[@]}"; do
		# The settings of a removed harness must not turn into a plain forward, which would have no password.
		if service_is_built_in "$name"; then continue; fi
		SERVICES+=("$name")
		SERVICE_PORT[$name]=${CONFIG[services.$name.port]}
		SERVICE_LISTEN[$name]=${CONFIG["services.$name.guest-port"]}
		SERVICE_TARGET[$name]=localhost:${SERVICE_LISTEN[$name]}
	done
}

# For a command: the box, its settings and its services.
services_select() {
	box_select
	config_load
	services_load
}

service_require() {
	local guess
	if service_exists "$1"; then return 0; fi
	if harness_exists "$1" && service_is_built_in "$1"; then
		die "$1 is not installed in box '$BOX'" "add it: $(box_command setup "$1")"
	fi
	guess=$(nearest "$1" "${SERVICES[@]}")
	die "box '$BOX' has no service '$1'${guess:+; did you mean "'$guess'"?}" "see them: $(box_command service list)"
}

# service_require_built_in NAME WHAT: WHAT ends the sentence "aibox only forwards it, so ...".
service_require_built_in() {
	service_require "$1"
	service_is_built_in "$1" || die "aibox only forwards the port of '$1', so $2" "open a shell in the box: $(box_command shell)"
	service_refuse_old_boot "$1"
}

# A guest that an earlier aibox started has other names for the units of a built-in service.
service_refuse_old_boot() {
	if service_is_built_in "$1" && process_alive qemu && ! marker_is_set layout; then
		die "aibox was updated while box '$BOX' ran, so it cannot reach $1" "restart it: $(box_command restart)"
	fi
}

# service_forward VARIABLE NAME: its line in the link's forwards.
service_forward() {
	printf -v "$1" -- '-L 127.0.0.1:%s:%s' "${SERVICE_PORT[$2]}" "${SERVICE_TARGET[$2]}"
}

# service_move_command NAME [HOST_PORT]: what to suggest when its port cannot be had.
service_move_command() {
	local ports=${2-FREE_PORT}
	service_is_built_in "$1" || ports+=:${SERVICE_LISTEN[$1]}
	box_command service edit "$1" "$ports"
}
