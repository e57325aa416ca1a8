# The guest's side of the built-in services: a web login for each, and the secrets that it checks.

use settings/harness-folders settings/read share/mounts ports/service-secrets ports/services

# Each gets its socket, installed or not, so that a harness added later needs no restart.
services_guest_root() {
	local units=$1/run/systemd/system name
	mkdir -p -- "$units/sysinit.target.wants"
	cp -- "$AIBOX_ROOT"/services/guest/web-login/aibox-*@.* "$units/"
	for name in "${HARNESSES[@]}"; do
		if service_is_built_in "$name"; then ln -s ../aibox-web-login@.socket "$units/sysinit.target.wants/aibox-web-login@$name.socket"; fi
	done
}

services_guest_settings() {
	local name password cookie
	services_prepare
	mkdir -p -- "$1/services"
	if has_share; then printf '%s\n' "${CONFIG[share]}"; else echo /home/agent; fi >"$1/services.folder"
	for name in "${SERVICES[@]}"; do
		service_is_built_in "$name" || continue
		read_field password PASSWORD "$BOX_DATA/services/$name"
		read_field cookie COOKIE "$BOX_DATA/services/$name"
		# Browsers keep one set of cookies for all ports, so the name tells the boxes apart.
		printf '%s\n' "$password" "aibox.$BOX.$name=$cookie" "aibox -b $BOX" >"$1/services/$name"
	done
}
