# shellcheck shell=bash
# The two ways in which the user is told of something. start_desktop needs support/namespace.

# A mock desktop on a private bus. It writes each notification to ~/notifications.
start_desktop() {
	export DBUS_SESSION_BUS_ADDRESS=unix:path=$XDG_RUNTIME_DIR/bus
	start dbus-daemon --session --nofork --address "$DBUS_SESSION_BUS_ADDRESS" 2>/dev/null
	eventually 5 test -S "$XDG_RUNTIME_DIR/bus"
	start /usr/bin/python3 "$AIBOX_ROOT/tests/support/mock_desktop.py" >"$HOME/notifications"
	eventually 10 grep -qx ready "$HOME/notifications"
}

# given_notify_command [SCRIPT]: for all boxes. It runs SCRIPT, then adds a line of JSON to ~/told.
given_notify_command() {
	: >"$HOME/told"
	install -D /dev/stdin "$HOME/own/tell" <<-END
		#!/bin/bash
		${1-}
		jq -nc '{title: \$ARGS.positional[0], body: \$ARGS.positional[1], event: env.AIBOX_EVENT, kind: env.AIBOX_KIND,
			name: env.AIBOX_NAME, project: env.AIBOX_PROJECT, harness: env.AIBOX_HARNESS}' --args "\$@" >>~/told
	END
	aibox config set --global notify-command "$HOME/own/tell"
}

# told_of EVENT...: those are all that the notify-command has been told, in that order.
told_of() {
	[[ $(jq -r .event "$HOME/told" | xargs) == "$*" ]]
}

# ps_shows FILTER EXPECTED
ps_shows() {
	[[ $(aibox ps --json 2>/dev/null | jq -c "$1") == "$2" ]]
}

# await_ps FILTER EXPECTED [SECONDS]
await_ps() {
	eventually "${3:-30}" ps_shows "$1" "$2" || fail_with 'aibox ps has: %s\n' "$(aibox ps --json 2>&1)"
}
