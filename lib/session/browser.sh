# Opening a service in the user's browser.

use base/random share/user-env vm/link ports/services box/forwards

# url_escape TEXT: keeps "/".
url_escape() {
	local index character
	for ((index = 0; index < ${#1}; index++)); do
		character=${1:index:1}
		if [[ $character == [A-Za-z0-9/._~-] ]]; then printf %s "$character"; else printf '%%%02X' "'$character"; fi
	done
}

# service_entry_url NAME PATH: a URL that logs in. Any user can see a browser's arguments, so it holds
# a ticket that works once, and not the password.
service_entry_url() {
	local line ticket
	service_refuse_old_boot "$1"
	forwards_sync
	service_forward line "$1"
	forward_is_active "$line" ||
		die "port ${SERVICE_PORT[$1]} on the host does not lead to $1" "move it: $(service_move_command "$1")"
	if service_is_built_in "$1"; then
		ticket=$(random_hex)
		# shellcheck disable=SC2016 # For the guest's shell.
		link_run 60 'read -r name && mkdir -p ~/.cache/aibox/tickets && : >~/.cache/aibox/tickets/"$name"' \
			<<<"$1.$ticket" >/dev/null 2>&1 || die "box '$BOX' did not take a login ticket" "see: $(box_command status)"
	fi
	echo "http://127.0.0.1:${SERVICE_PORT[$1]}${ticket:+/.aibox/ticket/$ticket}$2"
}

# browser_find VARIABLE: the program that opens a URL on the user's desktop. Fails if there is none.
browser_find() {
	local name
	caller_load_user_env
	name=${USER_ENV[BROWSER]-}
	name=${name%%:*}
	if [[ -z $name && -n ${USER_ENV[DISPLAY]-}${USER_ENV[WAYLAND_DISPLAY]-} ]]; then name=xdg-open; fi
	[[ -n $name ]] && caller_find_program "$1" "$name"
}

# service_open NAME PATH true|false: prints the URL and, with "true", hands it to a browser.
service_open() {
	local url opener
	url=$(service_entry_url "$1" "$2")
	echo "$url"
	$3 || return 0
	if browser_find opener; then
		as_caller /usr/bin/setsid --fork "$opener" "$url" </dev/null >/dev/null 2>&1
	else
		note 'No browser was found: open that address in one.'
	fi
}
