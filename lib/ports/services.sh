# shellcheck shell=bash
# A box's services: the ports that its settings name, and the web UIs of its harnesses, which are
# "built in". Such a harness has the files services/NAME/{service,serve}. Needs config_load.

use settings/boxes settings/read settings/harness ports/host-ports base/random

declare -ga SERVICES=()
# SERVICE_LISTEN is the server's own port or socket. SERVICE_TARGET is where the link connects.
declare -gA SERVICE_PORT=() SERVICE_LISTEN=() SERVICE_TARGET=()
declare -gA FIELDS=()

# read_fields FILE: fills FIELDS from KEY=VALUE lines, if the file is there.
read_fields() {
	local key value
	FIELDS=()
	[[ -f $1 ]] || return 0
	while IFS='=' read -r key value; do
		[[ $key != [A-Z]* ]] || FIELDS[$key]=$value
	done <"$1"
}

service_is_built_in() {
	[[ -f $AIBOX_ROOT/services/$1/service ]]
}

service_exists() {
	[[ $1 =~ ^[a-z0-9_-]+$ && -n ${SERVICE_TARGET[$1]-} ]]
}

# A built-in service has no port until services_prepare has run.
services_load() {
	local name names file
	SERVICES=() SERVICE_PORT=() SERVICE_LISTEN=() SERVICE_TARGET=()
	! box_is_task || return 0
	for file in "$AIBOX_ROOT"/services/*/service; do
		name=${file%/*}
		name=${name##*/}
		harness_is_wanted "$name" || continue
		SERVICES+=("$name")
		read_fields "$file"
		SERVICE_LISTEN[$name]=${FIELDS[LISTEN]} SERVICE_TARGET[$name]=/run/aibox/gate/$name.sock
		read_fields "$BOX_DATA/services/$name"
		SERVICE_PORT[$name]=${CONFIG[services.$name.port]:-${FIELDS[PORT]-}}
	done
	config_list names services
	for name in "${names[@]}"; do
		# What is left of a removed harness must not become a forward with no password.
		! service_is_built_in "$name" || continue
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
	! service_exists "$1" || return 0
	if harness_exists "$1" && service_is_built_in "$1"; then
		die "$1 is not installed in box '$BOX'" "add it: $(box_command setup "$1")"
	fi
	guess=$(nearest "$1" "${SERVICES[@]}")
	die "box '$BOX' has no service '$1'${guess:+; did you mean "'$guess'"?}" "see them: $(box_command service-list)"
}

# service_require_built_in NAME WHAT: WHAT ends the sentence "aibox only forwards it, so ...".
service_require_built_in() {
	service_require "$1"
	service_is_built_in "$1" || die "aibox only forwards the port of '$1', so $2" "open a shell in the box: $(box_command shell)"
}

# service_write_secrets NAME PORT
service_write_secrets() {
	write_file "$BOX_DATA/services/$1" printf 'VERSION=1\nPORT=%s\nPASSWORD=%s\nCOOKIE=%s\n' "$2" "$(random_hex)" "$(random_hex)"
}

# Also fills FIELDS with them.
service_has_secrets() {
	read_fields "$BOX_DATA/services/$1"
	[[ ${FIELDS[VERSION]-1} == 1 ]] || die "$BOX_DATA/services/$1 was written by a newer aibox" 'update this one: aibox update scripts'
	[[ -n ${FIELDS[PORT]-} && -n ${FIELDS[PASSWORD]-} && -n ${FIELDS[COOKIE]-} ]]
}

# Like services_load, but first gives each new built-in service a password and a port of its own.
services_prepare() {
	local name port
	services_load
	for name in "${SERVICES[@]}"; do
		if ! service_is_built_in "$name" || service_has_secrets "$name"; then continue; fi
		lock ports "the boxes' ports"
		if ! service_has_secrets "$name"; then
			[[ ! -e $BOX_DATA/services/$name ]] || warn "$BOX_DATA/services/$name is damaged, so $name gets a new password"
			ports_survey
			read_fields "$AIBOX_ROOT/services/$name/service"
			port=$(port_next_free "${FIELDS[PORT]}")
			service_write_secrets "$name" "$port"
		fi
		unlock ports
		services_load
	done
}

# service_forward VARIABLE NAME: its line in the link's forwards.
service_forward() {
	printf -v "$1" -- '-L 127.0.0.1:%s:%s' "${SERVICE_PORT[$2]}" "${SERVICE_TARGET[$2]}"
}

# service_move_command NAME [HOST_PORT]: what to suggest when its port cannot be had.
service_move_command() {
	local ports=${2-FREE_PORT}
	service_is_built_in "$1" || ports+=:${SERVICE_LISTEN[$1]}
	box_command service-edit "$1" "$ports"
}

# service_configure NAME KEY VALUE: in the box's file, where every entry needs a port.
service_configure() {
	if [[ $2 == port || -n ${CONFIG[services.$1.port]-} ]]; then
		config_change "$BOX_CONFIG" set "services.$1.$2" "$3"
	else
		config_change "$BOX_CONFIG" set "services.$1" "{port: ${SERVICE_PORT[$1]}, $2: $3}"
	fi
}
