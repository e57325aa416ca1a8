# shellcheck shell=bash
#: aibox service-password NAME [--renew]
#:
#: Print the password of a built-in service.
#:
#:   --renew   make a new one first: every browser is logged out, and the service
#:             is stopped until its next use
#:
#: Programs send it by HTTP Basic, with the service's name as the user.

use box/apply-settings cmd/service/change

cmd_service_password() {
	local renew=false word words=() name
	for word; do
		if [[ $word == --renew ]]; then renew=true; else words+=("$word"); fi
	done
	service_name_only "${words[@]}"
	name=${words[0]}
	services_select
	service_require_built_in "$name" 'it has no password for it'
	services_prepare
	! $renew || service_renew_password "$name"
	read_fields "$BOX_DATA/services/$name"
	echo "${FIELDS[PASSWORD]}"
}

service_renew_password() {
	use box/lifecycle
	# With the link down, a running service would go on taking the old one.
	! vm_running || box_require_up
	read_fields "$BOX_DATA/services/$1"
	service_write_secrets "$1" "${FIELDS[PORT]}"
	live_apply
	! link_is_up || service_stop_units "$1"
}
