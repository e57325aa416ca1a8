# shellcheck shell=bash
#: aibox service-logs NAME [--follow] [--lines N]
#:
#: Show what a built-in service has printed.
#:
#:   -f, --follow    keep printing
#:   -n, --lines N   start that many lines back (default 200)

use ports/services box/lifecycle

cmd_service_logs() {
	local name='' follow='' lines=200 seconds=120
	while (($#)); do
		case $1 in
		-f | --follow) follow=--follow seconds=0 ;;
		-n | --lines) need_value "$@" && lines=$2 && shift ;;
		-*) reject_argument "$1" ;;
		*) if [[ -z $name ]]; then name=$1; else reject_argument "$1"; fi ;;
		esac
		shift
	done
	[[ -n $name ]] || usage_error "'service-logs' needs the name of a service"
	[[ $lines =~ ^[0-9]{1,7}$ ]] || usage_error "'$lines' is not a number of lines"
	services_select
	service_require_built_in "$name" 'it has no log of it'
	box_require_up
	link_run "$seconds" "journalctl --no-pager --no-hostname --lines=$lines $follow -u aibox-web@$name -u aibox-gate@$name" \
		</dev/null 2>&1 | printable_stream || die "the log of $name could not be read" "see: $(box_command status)"
}
