# shellcheck shell=bash
# Units do not see the user's shell, so what a box needs of it is captured at start and run.

use config

declare -gA HOST_ENV=()

# Where the user's network, agent and password manager are found.
HOST_ENV_NAMES=(
	{http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY SSH_AUTH_SOCK
	DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS GNUPGHOME PASSWORD_STORE_DIR
)

# Those, and each that the loaded "env" setting passes on by name.
host_env_print() {
	local name entry entries passed=()
	local -A wanted=()
	config_list passed env
	for name in "${passed[@]}"; do [[ $name == *=* ]] || wanted[$name]=1; done
	printf 'PATH=%s\0' "$CALLER_PATH"
	for name in "${HOST_ENV_NAMES[@]}"; do
		[[ -z ${!name-} ]] || printf '%s=%s\0' "$name" "${!name}"
	done
	((${#wanted[@]})) || return 0
	# As we were started: our own variables and changes are not the user's.
	mapfile -d '' entries <"/proc/$$/environ"
	for entry in "${entries[@]}"; do
		[[ $entry != ?*=* || -z ${wanted[${entry%%=*}]-} ]] || printf '%s\0' "$entry"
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
