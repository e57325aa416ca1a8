#!/usr/bin/env bats
# A host's own limit may be a million, so the running daemon gets a low one, and the guest is told of it.
# shellcheck disable=SC2016 # The scripts are expanded in the guest.

load ../support/box

LIMIT=3000

setup() {
	given_box
	DAEMON=$(box_pid virtiofsd)
	# The serving process is the last of a line of descendants.
	while child=$(pgrep -P "$DAEMON"); do DAEMON=$child; done
	FIRST_LIMIT=$(prlimit --pid "$DAEMON" --nofile --output SOFT --noheadings)
	as_box_root 'systemctl stop aibox-trim; echo 2 >/proc/sys/vm/drop_caches'
}

teardown() {
	set_limit "$FIRST_LIMIT"
	as_box_root 'systemctl stop low-trim || true; systemctl start aibox-trim'
	rm -rf "$PROJECT"
}

set_limit() {
	prlimit --pid "$DAEMON" "--nofile=${1// /}:"
}

walk() {
	in_box 'find . -type f -size 0 | wc -l'
}

few_descriptors_are_open() {
	local open=("/proc/$DAEMON"/fd/*)
	((${#open[@]} > 1 && ${#open[@]} < LIMIT / 3))
}

@test "a walk over more files than the daemon has descriptors finds them all, and then nothing runs" {
	mkdir -- {1..70}
	printf '%s\n' {1..70}/{1..100} | xargs touch
	set_limit "$LIMIT"
	run -0 --separate-stderr walk
	((output < 7000))

	# A session may not even start while the share is starved.
	set_limit "$FIRST_LIMIT"
	as_box_root 'systemd-run --quiet --unit low-trim --nice=-15 /run/aibox/bin/aibox-guest-trim "$1"' "$LIMIT"
	eventually 20 few_descriptors_are_open
	set_limit "$LIMIT"

	equals "$(walk)" 7000
	in_box 'status=/proc/$(pgrep aibox-guest-tri)/status; sleep 1
		before=$(grep ctxt "$status"); sleep 2; [[ $(grep ctxt "$status") == "$before" ]]'
}
