# shellcheck shell=bash
#: aibox service-list [--json]
#:
#: List the box's services, their URLs and whether they answer.
#:
#:   ●  answers
#:   ◐  starts at the first visit, or is starting
#:   ○  does not answer

use ports/services.status

cmd_service_list() {
	local json=false word
	for word; do
		if [[ $word == --json ]]; then json=true; else reject_argument "$word"; fi
	done
	services_select
	if $json; then
		services_json
		echo
	elif ((${#SERVICES[@]})); then
		services_status_text | table
	else
		note "Box '$BOX' has no services. Add one: $(box_command service-add NAME PORT)"
	fi
}
