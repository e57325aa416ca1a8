#!/usr/bin/env bats
# The bound on each log that the shell code opens.
# shellcheck disable=SC2016 # Scripts for in_library.

load ../support/common

setup() {
	given_home
	LOGS=$HOME/.local/state/aibox/boxes/default
	mkdir -p "$LOGS"
}

teardown() { remove_home; }

# sizes_are NAME BYTES...: of that log's files, the newest first.
sizes_are() {
	equals "$(stat -c %s "$LOGS/$1".log* | xargs)" "${*:2}"
}

@test "a log holds 10 MiB, and the next byte starts a new file" {
	head -c 10M /dev/zero | in_library base/progress 'copy_to_log "$BOX_LOGS/provision.log"' >/dev/null
	sizes_are provision $((10 << 20))

	echo | in_library base/progress 'copy_to_log "$BOX_LOGS/provision.log"'
	sizes_are provision 1 $((10 << 20))
}

@test "whatever a supervisor's children print, its log keeps the newest 20 MiB at most" {
	in_library 'base/process runtime/supervisor-log' 'log_to tunnel; head -c 20M /dev/zero; head -c 15M /dev/zero >&2; log_event last' 3>&-

	eventually 60 eval 'tail -c 5 "$LOGS/tunnel.log" | grep -aq last'
	equals "$(cd "$LOGS" && echo *)" 'tunnel.log tunnel.log.1'
	(($(cat "$LOGS"/* | wc -c) <= 20 << 20))
}

@test "the git gate's log is rotated, and read across the rotation" {
	given_box_config default
	in_library git/rules 'gate_log fetch a.example/one served'
	truncate -s 10M "$LOGS/git.log"

	in_library git/rules 'gate_log fetch a.example/two served'

	equals "$(stat -c %s "$LOGS/git.log.1") $(wc -l <"$LOGS/git.log")" "$((10 << 20)) 1"
	equals "$(aibox git log --json | jq -r '.[0].remote')" a.example/one
}

@test "the log of an installation on this computer needs no box" {
	rm -f "$HOME"/.config/aibox/boxes/*.yaml
	run -1 aibox logs image-build
	contains "$output" 'there is no such log yet'
	mkdir -p "$HOME/.local/state/aibox"
	echo 'no route' >"$HOME/.local/state/aibox/image-build.log"

	equals "$(aibox logs image-build)" 'no route'
	run -1 aibox logs image-build update
	contains "$output" 'there is no box yet'
}
