# shellcheck shell=bash
# What the service commands share.

use box/forwards

# service_name_only "$@": for a command whose one argument is a service's name.
service_name_only() {
	(($#)) || usage_error "'$COMMAND' needs the name of a service"
	[[ $1 != -* ]] || reject_argument "$1"
	(($# == 1)) || reject_argument "$2"
}

# service_name_and_ports "$@": sets HOST_PORT and GUEST_PORT.
service_name_and_ports() {
	local word
	for word; do [[ $word != -* ]] || reject_argument "$word"; done
	(($# >= 2)) || usage_error "'$COMMAND' needs a name and a port"
	(($# == 2)) || reject_argument "$3"
	parse_port_pair "$2"
}

# service_claim_port NAME SUFFIX: dies unless HOST_PORT can be had. SUFFIX follows the port in the advice.
service_claim_port() {
	local obstacle
	lock ports "the boxes' ports"
	[[ $HOST_PORT != "${SERVICE_PORT[$1]-}" ]] || return 0
	ports_survey
	# A port that a shell forwards for now can become a service.
	! forward_is_active "$(local_forward "$HOST_PORT" "$GUEST_PORT")" ||
		[[ ${PORT_HOLDER[$HOST_PORT]-} != 'a shell '* ]] || return 0
	obstacle=$(port_obstacle "$HOST_PORT") || return 0
	die "port $HOST_PORT on the host $obstacle" "use a free one: $(box_command "$COMMAND" "$1" "$(port_next_free "$HOST_PORT")$2")"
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
		die "$1 is saved, but not forwarded" "see: $(box_command service-list)"
	fi
}

# Stopping the gate also ends the connections that are open.
service_stop_units() {
	link_run 120 "sudo systemctl --no-warn stop aibox-gate@$1.service aibox-web@$1.service" </dev/null 2>&1 | printable_stream >&2 ||
		die "$1 could not be stopped" "see why: $(box_command service-logs "$1")"
}
