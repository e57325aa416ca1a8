#!/usr/bin/env bats
# The trimming itself needs virtiofs: see tests/vm/share-trim.bats.
# shellcheck disable=SC2016 # The library's code expands them.

load ../support/common

setup() {
	given_home
}

teardown() {
	remove_home
}

@test "the guest is told the host's hard limit on descriptors" {
	in_library share/trim.guest 'ulimit -n 900; ulimit -S -n 200; trim_guest_root "$HOME/root"'

	contains "$(<root/run/systemd/system/sysinit.target.wants/aibox-trim.service)" $'aibox-guest-trim 900\n'
}

@test "a limit that is not a usable number is refused" {
	for limit in '' many 99 -5000 5000x 99999999999999999999; do
		run -2 "$AIBOX_ROOT/build/bin/aibox-guest-trim" "$limit"
		contains "$output" 'usage: aibox-guest-trim LIMIT'
	done
}
