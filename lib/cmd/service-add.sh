# shellcheck shell=bash
#: aibox service-add NAME PORT|HOST_PORT:GUEST_PORT
#:
#: Forward a port of the box to the host, now and at each start.
#:
#: It appears on the host's 127.0.0.1. The server in the guest may listen on
#: 127.0.0.1, on ::1 or on every address. Open shells stay open.
#:
#:   aibox service-add vite 5173
#:   aibox service-add site 8080:80

use cmd/service/change

cmd_service_add() {
	service_name_and_ports "$@"
	[[ $1 =~ ^[a-z0-9][a-z0-9_-]*$ && $1 == *[!0-9]* ]] ||
		usage_error "'$1' is not a name: use a-z, 0-9, '-' and '_', such as my-tool"
	services_select
	if service_exists "$1"; then
		die "box '$BOX' already has a service '$1'" "change it: $(box_command service-edit "$1" "$2")"
	elif service_is_built_in "$1"; then
		die "'$1' is the name of a built-in service" "install that: $(box_command setup "$1")" 'or choose another name'
	fi
	service_claim_port "$1" ":$GUEST_PORT"
	config_change "$BOX_CONFIG" set "services.$1" "{port: $HOST_PORT, guest-port: $GUEST_PORT}"
	service_apply "$1"
}
