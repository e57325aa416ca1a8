# Notifications on the user's desktop.

use settings/host-env

# desktop_show SECONDS TITLE BODY OPTION...: the body is shown as text, whatever markup it holds.
desktop_show() {
	local name body=${3//&/&amp;} environment=()
	body=${body//</&lt;}
	body=${body//>/&gt;}
	host_env_load
	for name in DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS; do
		[[ -z ${HOST_ENV[$name]-} ]] || environment+=("$name=${HOST_ENV[$name]}")
	done
	# notify-send reads backslash escapes in the body, and takes its notification down at SIGINT.
	timeout -s INT -k 2 "$1" env LC_ALL=C.UTF-8 "${environment[@]}" \
		notify-send --app-name aibox "${@:4}" -- "$2" "${body//\\/\\\\}" </dev/null
}

# desktop_notify normal|critical TITLE BODY
desktop_notify() {
	local icon=dialog-information
	[[ $1 != critical ]] || icon=dialog-warning
	desktop_show 10 "$2" "$3" --urgency "$1" --icon "$icon"
}

# desktop_ask SECONDS TITLE BODY NAME=LABEL...: prints the name of the button that was pressed in that time, if any.
desktop_ask() {
	local buttons=("${@:4}")
	desktop_show "${@:1:3}" --urgency critical --icon dialog-question "${buttons[@]/#/--action=}"
}
