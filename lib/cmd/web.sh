#: aibox web [--port N] [--no-open]
#:
#: Open the web console.
#:
#: It listens on 127.0.0.1 only, and prints its address, which holds a new token
#: each time. It stops a few seconds after its last tab is closed, or at Ctrl-C.
#: A job in progress is finished first.
#:
#:   --port N    look for a free port from there (default: web-port, 8787)
#:   --no-open   only print the address

use base/options settings/boxes settings/read share/user-env ports/host-ports session/browser

cmd_web() {
	local opener='' busybox ports
	options_read '--port= --no-open' "$@"
	operands_at_most 0
	if has_option --port; then web_check_port "${OPTIONS['--port']}"; fi
	if [[ -n $NAMED_BOX ]]; then box_select; else web_choose_box; fi
	config_load
	busybox=$(web_find_busybox)
	[[ -x $AIBOX_BIN/aibox-web ]] || helper web
	web_choose_ports ports "${OPTIONS['--port']:-${CONFIG['web-port']}}"
	if ! has_option --no-open && ! browser_find opener; then note 'No browser was found: open this address in one.'; fi
	mkdir -p -- "$RUN_DIR"

	# The console's commands and the browser start from the caller's settings, as they would in a terminal.
	caller_load_user_env
	user_env_set AIBOX_BOX "$BOX"
	user_env_become "$AIBOX_BIN/aibox-web" serve "$AIBOX_ROOT" "$RUN_DIR" "$busybox" "$opener" "${ports[@]}"
}

# With no box at all, the console offers to set one up.
web_choose_box() {
	local names
	box_choose
	mapfile -t names < <(box_names)
	[[ -f $BOX_CONFIG ]] || box_paths "${names[0]-default}"
}

# A browser leaves port 80 out of Host and Origin, and the other low ones are root's.
web_check_port() {
	if [[ ! $1 =~ ^[1-9][0-9]{3,4}$ ]] || (($1 < 1024 || $1 > 65535)); then usage_error "'$1' is not a port from 1024 to 65535"; fi
}

web_find_busybox() {
	have busybox || die 'the console needs BusyBox, which is not installed' 'install it: aibox setup packages'
	[[ $'\n'$(busybox --list)$'\n' == *$'\n'httpd$'\n'* ]] ||
		die "$(command -v busybox) was built without httpd" "install your distribution's package 'busybox'"
	realpath -s -- "$(command -v busybox)"
}

# web_choose_ports ARRAY FIRST: a box's port is passed over even while the box is off. A page that its guest served
# there may have left a service worker in the browser, which would see the token.
web_choose_ports() {
	local -n chosen=$1
	local port last=$(($2 + CONSOLE_PORT_COUNT - 1))
	chosen=()
	ports_survey
	for ((port = $2; port <= last && port <= 65535; port++)); do
		[[ -n ${PORT_HOLDER[$port]-} ]] || chosen+=("$port")
	done
	((${#chosen[@]})) || die "ports $2 to $((port - 1)) are all taken" 'choose others: aibox web --port N'
	[[ -z ${PORT_HOLDER[$2]-} ]] || note "Port $2 is taken by ${PORT_HOLDER[$2]}, so the console moves on."
}
