# Runs services/host/inbox, which tells the user of each new item, while the box has a setting that can hold something.

use settings/read runtime/supervisors

inbox_door_wanted() {
	[[ -e $BOX_RUN/inbox.on ]]
}

inbox_door_configure() {
	local grants=$((${CONFIG['apis.#']:-0} + ${CONFIG['mcp.#']:-0} + ${CONFIG['git.#']:-0}))
	if [[ ${CONFIG[network]} == ask || $grants != 0 || -e $BOX_DATA/apis/timed-rules ]]; then
		inbox_door_wanted || { : >"$BOX_RUN/inbox.on" && tunnel_wake; }
	elif inbox_door_wanted; then
		rm -f -- "$BOX_RUN/inbox.on"
		process_stop tunnel/inbox
	fi
}

inbox_door_serve() {
	exec "$AIBOX_ROOT/services/host/inbox" "$BOX" </dev/null
}
