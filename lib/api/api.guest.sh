# What a guest is told of its brokered APIs: which hosts to steer to the broker, and the placeholders that tools look for.

use settings/kinds api/profile api/rules

API_PLACEHOLDER=aibox-placeholder

# helpers/guest-net starts this at the first connection, and services/guest/trust-apis makes its certificate.
api_guest_root() {
	box_gets brokered-apis || return 0
	printf '%s\n' '[Unit]' 'Description=TLS for brokered APIs' DefaultDependencies=no '[Service]' KillMode=process \
		'WorkingDirectory=/var/lib/aibox/apis' 'ExecStart=/usr/bin/socat -b 65536 OPENSSL-LISTEN:3134,bind=127.0.0.1,reuseaddr,backlog=512,fork,nodelay,cert=server.pem,key=server.key,verify=0 TCP:127.0.0.1:3129,nodelay' \
		>"$1/run/systemd/system/aibox-apis.service"
}

# The guest steers by name, so an API at a bare address or on the host's loopback is reached only at the broker's port.
api_is_steered() {
	[[ ${PROFILE[origin]} == https://* && ${PROFILE[host]} =~ ^[a-z0-9_.-]*[a-z][a-z0-9-]*(:[0-9]+)?$ && ${PROFILE[host]%:*} != localhost ]]
}

# api_write_guest_entry FOLDER NAME RULES. apis.sums is what the guest has to be provisioned for.
api_write_guest_entry() {
	local variable expiry host=${PROFILE[host]%:*} port=443
	for variable in ${PROFILE[variables]-}; do printf 'export %s=%s\n' "$variable" "$API_PLACEHOLDER"; done >>"$1/apis.sh"
	api_is_steered || return 0
	[[ ${PROFILE[host]} != *:* ]] || port=${PROFILE[host]##*:}
	while IFS=$'\t' read -r _ _ expiry _; do printf '%s %s %s\n' "$host" "$port" "$expiry"; done <<<"$3" >>"$1/apis"
	printf 'host %s\n' "$host" >>"$1/apis.sums"
	[[ ${PROFILE[npmrc]-} != true ]] || printf 'npmrc //%s%s/:_authToken=%s\n' "${PROFILE[host]}" "${PROFILE[base]}" "$API_PLACEHOLDER" >>"$1/apis.sums"
}

# A program that obeys the proxy variables would pass the guest's steering by, so they leave these hosts out.
api_guest_settings() {
	local hosts
	api_each api_write_guest_entry "$1"
	[[ -f $1/apis ]] || return 0
	hosts=127.0.0.1,localhost,::1,$(cut -d ' ' -f 1 -- "$1/apis" | sort -u | paste -sd ,)
	printf '%s\n' "export no_proxy=$hosts NO_PROXY=$hosts" \
		'[ ! -s /var/lib/aibox/apis/trusted.pem ] || export NODE_EXTRA_CA_CERTS=/var/lib/aibox/apis/trusted.pem' >>"$1/apis.sh"
}

api_print_note() {
	local kind rule address=http://127.0.0.1:3129/$1
	if api_is_steered; then address=${PROFILE[upstream]}; fi
	printf '\nThe host adds the user'\''s token to these calls to `%s`, so you need none:\n\n' "$address"
	while IFS=$'\t' read -r _ kind _ rule; do
		if [[ $kind == approve ]]; then kind=' (a write waits until the user approves it: do not send it again)'; else kind=; fi
		printf -- '- `%s`%s\n' "$(api_profile_expand "$rule" | paste -sd , | sed 's/,/`, `/g')" "$kind"
	done <<<"$2"
}

api_guest_note() {
	api_each api_print_note
}
