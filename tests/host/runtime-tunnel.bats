#!/usr/bin/env bats
# The tunnel's supervisor, with a stand-in guest.

load ../support/link

setup() {
	given_host
	given_linked_box default
	TUNNEL=$(in_library base/process 'process_id pid tunnel && echo "$pid"')
}

teardown() {
	tail "$HOME/.local/state/aibox/boxes/default/tunnel.log"
	remove_host
}

# replaced PID PGREP_ARGUMENT...: the tunnel has another such child.
replaced() {
	[[ $(pgrep --parent "$TUNNEL" "${@:2}") != @(|"$1") ]]
}

links_logged() {
	(($(aibox logs tunnel | grep -c 'the link is up') == $1))
}

@test "a killed log writer is replaced, and the log goes on" {
	local writer
	writer=$(pgrep --parent "$TUNNEL" -x aibox-log)
	eventually 20 links_logged 1
	kill -KILL "$writer"
	eventually 20 replaced "$writer" -x aibox-log
	kill -KILL "$(pgrep --parent "$TUNNEL" -x ssh)"
	eventually 60 links_logged 2
}

@test "a watcher whose notifier was killed is replaced, so that notifications do not stop in silence" {
	local watcher
	eventually 20 replaced '' -x aibox-guard
	watcher=$(pgrep --parent "$TUNNEL" -x aibox-guard)
	kill -KILL "$(pgrep --parent "$watcher")"
	eventually 20 replaced "$watcher" -x aibox-guard
}
