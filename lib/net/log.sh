# Reading the proxy's log. helpers/proxy/netlog.h describes it, and lib/net/log.awk does the work.

# Under BOX_LOGS.
NETLOG_NAME=net/net.log

# netlog_awk VIEW [NAME=VALUE...]: filters stdin.
netlog_awk() {
	local setting settings=(-v "view=$1") streaming=()
	for setting in "${@:2}"; do settings+=(-v "$setting"); done
	# mawk would wait for a full buffer of input.
	if [[ $1 == follow* && $(awk -W version 2>&1 </dev/null) == mawk* ]]; then streaming=(-W interactive); fi
	awk "${streaming[@]}" -F '\t' "${settings[@]}" -v "command=$(box_command '')" -f "$AIBOX_ROOT/lib/net/log.awk"
}

# netlog_view VIEW [NAME=VALUE...]
netlog_view() {
	{ cat -- "$BOX_LOGS/$NETLOG_NAME"{.1,} 2>/dev/null || true; } | netlog_awk "$@"
}

netlog_check_times() {
	local time
	for time; do [[ $time =~ ^[0-9]*$ ]] || die "'$time' is not a Unix time"; done
}

# netlog_blocked_notice SINCE: one line on stderr if anything was blocked since that Unix time.
netlog_blocked_notice() {
	local line
	netlog_check_times "$1"
	line=$({ grep -ahsF $'\tblocked\t' -- "$BOX_LOGS/$NETLOG_NAME"{.1,} || true; } | netlog_awk notice "since=$1")
	[[ -z $line ]] || note "$line"
}

# netlog_summary_json SINCE [UNTIL]: the connections begun in that time, grouped by host and port:
#   {"allowed": [{host, port, rule, connections, sent, received}], "blocked": [{host, port, reason, count, last, command}]}
netlog_summary_json() {
	netlog_check_times "$@"
	netlog_view summary "since=$1" "until=${2-}"
}
