# The proxy: the guest's only way to the network. The helper may read the folder of its policy and
# write the folder of its log, so neither holds anything else of the box.

use inbox/items net/log net/policy

PROXY_GUEST_PORT=3128

proxy_door_configure() {
	local status
	attempt status write_file "$BOX_RUN/proxy/policy" policy_print
	((status == 0)) || {
		# The old rules may allow what the new ones do not, so they are removed, and the proxy then refuses everything.
		rm -f -- "$BOX_RUN/proxy/policy"
		die "cannot write the proxy's rules, so box '$BOX' reaches nothing"
	}
}

proxy_door_serve() {
	[[ -f $BOX_RUN/proxy/policy ]] || proxy_door_configure
	inbox_prepare host
	mkdir -p -- "$BOX_LOGS/net" "$BOX_RUN/doors"
	# With an empty environment, since the user's may hold keys.
	exec -c "$AIBOX_BIN/aibox-proxy" serve "$BOX_RUN/doors/proxy.sock" "$BOX_RUN/proxy/policy" "$BOX_LOGS/$NETLOG_NAME" \
		"$BOX_RUN/inbox/host" </dev/null
}

proxy_door_forwards() {
	local port
	printf '%s %s\n' "$PROXY_GUEST_PORT" "$BOX_RUN/doors/proxy.sock"
	[[ -f $BOX_RUN/proxy/policy ]] || proxy_door_configure
	for port in $(helper proxy ports "$BOX_RUN/proxy/policy"); do
		printf '%s %s\n' "$port" "$BOX_RUN/doors/$port.sock"
	done
}
