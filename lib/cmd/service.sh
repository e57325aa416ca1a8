#: aibox service list [--json]
#: aibox service add NAME PORT|HOST_PORT:GUEST_PORT
#: aibox service edit NAME PORT|HOST_PORT:GUEST_PORT
#: aibox service remove NAME
#: aibox service open NAME [--no-open]
#: aibox service password NAME [--renew]
#: aibox service logs NAME [--follow] [--lines N]
#: aibox service restart NAME
#:
#: Forward ports of the box, and use its built-in web pages.
#:
#:   list       each URL: ● answers, ◐ starts at the first visit, ○ does not answer
#:   add        forward a port to the host's 127.0.0.1, now and at each start
#:   edit       change its ports, which ends its exposure on the LAN
#:   remove     stop forwarding it; the server in the guest keeps running
#:   open       open it in the browser, logged in; starts the box if need be
#:
#: A built-in service is the web page of a harness. Only its port on the host can
#: change, and the address that 'open' prints logs in once, within ten minutes.
#:
#:   password   print its password, which programs send by HTTP Basic, with the
#:              service's name as the user
#:   logs       show what it has printed
#:   restart    restart it; terminals and agents that run inside it end with it
#:
#:   --no-open       only print the address
#:   --renew         make a new password first: every browser is logged out, and
#:                   the service is stopped until its next use
#:   -f, --follow    keep printing
#:   -n, --lines N   start that many lines back (default 200)
#:
#:   aibox service add vite 5173
#:   aibox service edit vite 5174:5173
#:   aibox service open opencode

use base/options runtime/running vm/link ports/service-secrets ports/services

# shellcheck disable=SC2034 # Read by action_read.
declare -gA SERVICE_ACTIONS=(
	[list]='--json 0 0'
	[add]='- 2 2 a name and a port'
	[edit]='- 2 2 a name and a port'
	[remove]='- 1 1 the name of a service'
	[open]='--no-open 1 1 the name of a service'
	[password]='--renew 1 1 the name of a service'
	[logs]='--follow,--lines 1 1 the name of a service'
	[restart]='- 1 1 the name of a service'
)

cmd_service() {
	options_read '--json --no-open --renew -f,--follow -n,--lines=' "$@"
	action_read SERVICE_ACTIONS
	if [[ $ACTION == @(add|edit|remove) ]]; then use cmd/service/change; fi
	"service_${ACTION}_command" "${OPERANDS[@]}"
}

service_list_command() {
	use ports/service-state
	services_select
	if has_option --json; then
		services_json
		echo
	elif ((${#SERVICES[@]})); then
		services_text | table
	else
		note "Box '$BOX' has no services. Add one: $(box_command service add NAME PORT)"
	fi
}

service_open_command() {
	local open=true
	use session/browser box/lifecycle
	if has_option --no-open; then open=false; fi
	services_select
	service_require "$1"
	box_start
	service_open "$1" / "$open"
}

service_password_command() {
	local password
	services_select
	service_require_built_in "$1" 'it has no password for it'
	services_prepare
	if has_option --renew; then service_renew_password "$1"; fi
	read_field password PASSWORD "$BOX_DATA/services/$1"
	echo "$password"
}

service_renew_password() {
	local port
	use box/lifecycle box/apply-settings
	# With the link down, a running service would go on taking the old one.
	if vm_running; then box_require_up; fi
	read_field port PORT "$BOX_DATA/services/$1"
	service_write_secrets "$1" "$port"
	live_apply
	link_is_up || return 0
	# Stopping the web login also ends the connections that are open.
	link_run_as_root 120 "systemctl --no-warn stop aibox-web-login@$1.service aibox-web@$1.service" </dev/null 2>&1 | quote_guest ||
		die "$1 could not be stopped" "see why: $(box_command service logs "$1")"
}

service_logs_command() {
	local lines=${OPTIONS['--lines']-200} follow='' seconds=120
	use box/lifecycle
	[[ $lines =~ ^[0-9]{1,7}$ ]] || usage_error "'$lines' is not a number of lines"
	if has_option --follow; then follow=--follow seconds=0; fi
	services_select
	service_require_built_in "$1" 'it has no log of it'
	box_require_up
	link_run "$seconds" "journalctl --no-pager --no-hostname --lines=$lines $follow -u aibox-web@$1 -u aibox-web-login@$1" \
		</dev/null 2>&1 | printable_stream || die "the log of $1 could not be read" "see: $(box_command status)"
}

service_restart_command() {
	use box/lifecycle
	services_select
	service_require_built_in "$1" 'it cannot restart it'
	box_require_up
	link_run_as_root 120 "systemctl restart aibox-web@$1.service" </dev/null 2>&1 | quote_guest ||
		die "$1 could not be restarted" "see why: $(box_command service logs "$1")"
	note "$1 is starting. Watch it: $(box_command service logs "$1" --follow)"
}
