# shellcheck shell=bash
# Units do not see the user's shell, so what a box needs of it is captured at start and run.

declare -gA HOST_ENV=()

# Where the user's network, agent and password manager are found.
HOST_ENV_NAMES=(
	{http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY SSH_AUTH_SOCK
	DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS GNUPGHOME PASSWORD_STORE_DIR
)

host_env_print() {
	local name
	printf 'PATH=%s\0' "$CALLER_PATH"
	for name in "${HOST_ENV_NAMES[@]}"; do
		[[ -z ${!name-} ]] || printf '%s=%s\0' "$name" "${!name}"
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
