# Units do not see the user's shell, so what a box needs of it is captured at start and run.

use settings/read

declare -gA HOST_ENV=()

# Where the user's network, agent, password manager, time zone and git settings are found.
HOST_ENV_NAMES=(
	{http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY SSH_AUTH_SOCK
	DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS GNUPGHOME PASSWORD_STORE_DIR
	TZ GIT_CONFIG_{GLOBAL,SYSTEM,NOSYSTEM}
)

# Those, and each that the loaded "env" setting passes on by name.
host_env_print() {
	local name passed=()
	config_list passed env
	for name in PATH "${HOST_ENV_NAMES[@]}"; do
		[[ -z ${CALLER_ENV[$name]-} ]] || printf '%s=%s\0' "$name" "${CALLER_ENV[$name]}"
	done
	for name in "${passed[@]}"; do
		if [[ $name != *=* && -n ${CALLER_ENV[$name]+set} ]]; then printf '%s=%s\0' "$name" "${CALLER_ENV[$name]}"; fi
	done
}

host_env_capture() {
	write_file "$BOX_RUN/host-env" host_env_print
}

# Fills HOST_ENV from the box's capture, or from this process where there is none.
host_env_load() {
	local entry entries
	if [[ -f ${BOX_RUN-}/host-env ]]; then
		mapfile -d '' entries <"$BOX_RUN/host-env"
	else
		mapfile -d '' entries < <(host_env_print)
	fi
	HOST_ENV=()
	# shellcheck disable=SC2034 # Read by the callers.
	for entry in "${entries[@]}"; do HOST_ENV[${entry%%=*}]=${entry#*=}; done
}
