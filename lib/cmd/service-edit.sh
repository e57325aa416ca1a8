# shellcheck shell=bash
#: aibox service-edit NAME PORT|HOST_PORT:GUEST_PORT
#:
#: Change a service's ports.
#:
#: PORT alone is both ports, as in service-add. For a built-in service it is the
#: host's port, the only one that can change. A change ends the service's exposure
#: on the LAN.
#:
#:   aibox service-edit vite 5174:5173
#:   aibox service-edit opencode 4100

use cmd/service/change

cmd_service_edit() {
	local name=${1-} settings suffix='' was_exposed=false
	service_name_and_ports "$@"
	services_select
	service_require "$name"
	if service_is_built_in "$name"; then
		[[ $2 != *:* || $GUEST_PORT == "${SERVICE_LISTEN[$name]}" ]] ||
			die "only the host's port of $name can change" "change that: $(box_command service-edit "$name" "$HOST_PORT")"
		settings="port: $HOST_PORT" GUEST_PORT=${SERVICE_LISTEN[$name]}
	else
		settings="port: $HOST_PORT, guest-port: $GUEST_PORT" suffix=:$GUEST_PORT
	fi
	if [[ $HOST_PORT != "${SERVICE_PORT[$name]}" || $GUEST_PORT != "${SERVICE_LISTEN[$name]}" ]]; then
		service_claim_port "$name" "$suffix"
		if lan_read "$name" || lan_is_permanent "$name"; then was_exposed=true settings+=', lan: false'; fi
		config_change "$BOX_CONFIG" set "services.$name" "{$settings}"
	fi
	service_apply "$name"
	! $was_exposed || note "$name is off the LAN. To expose it again: $(box_command tunnel lan on "$name")"
}
