# "aibox service add", "edit" and "remove".

use base/options settings/read vm/link ports/host-ports ports/lan ports/service-secrets ports/services
use box/change-settings box/forwards

# service_claim_port NAME SUFFIX: dies unless HOST_PORT can be had. SUFFIX follows the port in the advice.
service_claim_port() {
	local obstacle
	lock ports "the boxes' ports"
	if [[ $HOST_PORT == "${SERVICE_PORT[$1]-}" ]]; then return 0; fi
	ports_survey
	# A port that a shell forwards for now can become a service.
	if forward_is_active "$(local_forward "$HOST_PORT" "$GUEST_PORT")" && [[ ${PORT_HOLDER[$HOST_PORT]-} == 'a shell '* ]]; then
		return 0
	fi
	obstacle=$(port_obstacle "$HOST_PORT") || return 0
	die "port $HOST_PORT on the host $obstacle" "use a free one: $(box_command service "$ACTION" "$1" "$(port_next_free "$HOST_PORT")$2")"
}

# Carries a saved change into the box, and prints the service's URL.
service_apply() {
	local line
	unlock ports
	config_load
	services_prepare
	forwards_sync
	service_forward line "$1"
	if ! link_is_up; then
		note "Saved. $1 gets port ${SERVICE_PORT[$1]} when box '$BOX' runs."
	elif forward_is_active "$line"; then
		echo "http://127.0.0.1:${SERVICE_PORT[$1]}"
	else
		die "$1 is saved, but not forwarded" "see: $(box_command service list)"
	fi
}

service_add_command() {
	parse_port_pair "$2"
	[[ $1 =~ ^[a-z0-9][a-z0-9_-]*$ && $1 == *[!0-9]* ]] ||
		usage_error "'$1' is not a name: use a-z, 0-9, '-' and '_', such as my-tool"
	services_select
	if service_exists "$1"; then
		die "box '$BOX' already has a service '$1'" "change it: $(box_command service edit "$1" "$2")"
	elif service_is_built_in "$1"; then
		die "'$1' is the name of a built-in service" "install that: $(box_command setup "$1")" 'or choose another name'
	fi
	service_claim_port "$1" ":$GUEST_PORT"
	config_change "$BOX_CONFIG" set "services.$1" "{port: $HOST_PORT, guest-port: $GUEST_PORT}"
	service_apply "$1"
}

service_edit_command() {
	local name=$1 settings suffix='' was_exposed=false
	parse_port_pair "$2"
	services_select
	service_require "$name"
	if service_is_built_in "$name"; then
		if [[ $2 == *:* && $GUEST_PORT != "${SERVICE_LISTEN[$name]}" ]]; then
			die "only the host's port of $name can change" "change that: $(box_command service edit "$name" "$HOST_PORT")"
		fi
		settings="port: $HOST_PORT" GUEST_PORT=${SERVICE_LISTEN[$name]}
	else
		settings="port: $HOST_PORT, guest-port: $GUEST_PORT" suffix=:$GUEST_PORT
	fi
	if [[ $HOST_PORT != "${SERVICE_PORT[$name]}" || $GUEST_PORT != "${SERVICE_LISTEN[$name]}" ]]; then
		service_claim_port "$name" "$suffix"
		if lan_is_exposed "$name" || lan_is_permanent "$name"; then was_exposed=true settings+=', lan: false'; fi
		config_change "$BOX_CONFIG" set "services.$name" "{$settings}"
	fi
	service_apply "$name"
	if $was_exposed; then note "$name is off the LAN. To expose it again: $(box_command tunnel lan on "$name")"; fi
}

service_remove_command() {
	services_select
	service_require "$1"
	if service_is_built_in "$1"; then
		die "$1 is a service for as long as it is one of the box's harnesses" "remove that: $(box_command config remove harnesses "$1")"
	fi
	service_is_own "$1" || die "$1 is in the settings of all boxes" "remove it there: aibox config unset --global services.$1"
	config_change "$BOX_CONFIG" unset "services.$1"
	forwards_sync
	note "Removed $1."
}

service_is_own() (
	config_load "$GLOBAL_CONFIG" ''
	[[ -z ${CONFIG[services.$1.port]-} ]]
)
