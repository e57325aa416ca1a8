# Notifications on the user's desktop.

use settings/host-env

# desktop_notify normal|critical TITLE BODY: the body is shown as text, whatever markup it holds.
desktop_notify() {
	local name icon=dialog-information body=${3//&/&amp;} environment=()
	body=${body//</&lt;}
	body=${body//>/&gt;}
	[[ $1 != critical ]] || icon=dialog-warning
	host_env_load
	for name in DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS; do
		[[ -z ${HOST_ENV[$name]-} ]] || environment+=("$name=${HOST_ENV[$name]}")
	done
	# notify-send reads backslash escapes in the body.
	timeout 10 env LC_ALL=C.UTF-8 "${environment[@]}" \
		notify-send --app-name aibox --urgency "$1" --icon "$icon" -- "$2" "${body//\\/\\\\}" </dev/null
}
