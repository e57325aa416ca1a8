# shellcheck shell=bash
#: aibox service-restart NAME
#:
#: Restart a built-in service.
#:
#: Terminals and agents that run inside it end with it.

use cmd/service/change box/lifecycle

cmd_service_restart() {
	service_name_only "$@"
	services_select
	service_require_built_in "$1" 'it cannot restart it'
	box_require_up
	link_run 120 "sudo systemctl restart aibox-web@$1.service" </dev/null 2>&1 | printable_stream >&2 ||
		die "$1 could not be restarted" "see why: $(box_command service-logs "$1")"
	note "$1 is starting. Watch it: $(box_command service-logs "$1" --follow)"
}
