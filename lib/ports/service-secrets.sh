# The password and the host's port of each built-in service. They are made at its first use, and kept in BOX_DATA/services.

use base/random settings/harness-folders ports/host-ports ports/services

# service_write_secrets NAME PORT
service_write_secrets() {
	write_file "$BOX_DATA/services/$1" printf 'VERSION=1\nPORT=%s\nPASSWORD=%s\nCOOKIE=%s\n' "$2" "$(random_hex)" "$(random_hex)"
}

service_has_secrets() {
	local key value file=$BOX_DATA/services/$1
	read_field value VERSION "$file"
	[[ ${value:-1} == 1 ]] || die "$file was written by a newer aibox" 'update this one: aibox update scripts'
	for key in PORT PASSWORD COOKIE; do
		read_field value "$key" "$file"
		[[ -n $value ]] || return 1
	done
}

# Like services_load, but first gives each new built-in service a password and a port of its own.
services_prepare() {
	local name port
	services_load
	for name in "${SERVICES[@]}"; do
		if ! service_is_built_in "$name" || service_has_secrets "$name"; then continue; fi
		lock ports "the boxes' ports"
		if ! service_has_secrets "$name"; then
			if [[ -e $BOX_DATA/services/$name ]]; then warn "$BOX_DATA/services/$name is damaged, so $name gets a new password"; fi
			ports_survey
			read_field port PORT "${HARNESS_FOLDER[$name]}/service"
			port=$(port_next_free "$port")
			service_write_secrets "$name" "$port"
		fi
		unlock ports
		services_load
	done
}
