# shellcheck shell=bash
#: aibox service-open NAME [--no-open]
#:
#: Open a service in the browser, logged in.
#:
#:   --no-open   only print the address
#:
#: It starts the box if need be. A built-in service's address logs in once, within
#: ten minutes.

use session/browser box/lifecycle cmd/service/change

cmd_service_open() {
	local open=true word words=()
	for word; do
		if [[ $word == --no-open ]]; then open=false; else words+=("$word"); fi
	done
	service_name_only "${words[@]}"
	services_select
	service_require "${words[0]}"
	box_start
	service_open "${words[0]}" / "$open"
}
