# shellcheck shell=bash
#: aibox service-remove NAME
#:
#: Stop forwarding a service's port.
#:
#: The server in the guest keeps running.

use cmd/service/change

cmd_service_remove() {
	service_name_only "$@"
	services_select
	service_require "$1"
	! service_is_built_in "$1" ||
		die "$1 is a service for as long as it is one of the box's harnesses" "remove that: $(box_command config remove harnesses "$1")"
	service_is_own "$1" || die "$1 is in the settings of all boxes" "remove it there: aibox config unset --global services.$1"
	config_change "$BOX_CONFIG" unset "services.$1"
	forwards_sync
	note "Removed $1."
}

service_is_own() (
	config_load "$GLOBAL_CONFIG" ''
	[[ -z ${CONFIG[services.$1.port]-} ]]
)
