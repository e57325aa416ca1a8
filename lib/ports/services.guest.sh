# shellcheck shell=bash
# The guest's side of the built-in services: a gate for each, and the secrets that it checks.

use ports/services share/mounts

# Each gets its socket, installed or not, so that a harness added later needs no restart.
services_guest_root() {
	local units=$1/run/systemd/system file
	mkdir -p -- "$units/sysinit.target.wants"
	cp -- "$AIBOX_ROOT"/services/gate/aibox-*@.* "$units/"
	for file in "$AIBOX_ROOT"/services/*/service; do
		file=${file%/*}
		ln -s ../aibox-gate@.socket "$units/sysinit.target.wants/aibox-gate@${file##*/}.socket"
	done
}

services_guest_settings() {
	local name
	services_prepare
	mkdir -p -- "$1/services"
	if has_share; then printf '%s\n' "${CONFIG[share]}"; else echo /home/agent; fi >"$1/services.folder"
	for name in "${SERVICES[@]}"; do
		service_is_built_in "$name" || continue
		read_fields "$BOX_DATA/services/$name"
		# Browsers keep one set of cookies for all ports, so the name tells the boxes apart.
		printf '%s\n' "${FIELDS[PASSWORD]}" "aibox.$BOX.$name=${FIELDS[COOKIE]}" "aibox -b $BOX" >"$1/services/$name"
	done
}
