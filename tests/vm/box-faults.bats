#!/usr/bin/env bats
# The short form of tests/soak, on a box of its own.

load ../support/faults

setup_file() {
	given_soak_home
	given_soak_box default
	aibox start
}

teardown_file() { remove_box_home; }
setup() { given_origin; }
teardown() { end_started; }

@test "ten commands at once, and a guest that floods the link, its console and the proxy" {
	exec_at_once 10
	flood 10
}

# bats test_tags=slow
@test "killed helpers return under load, and a killed supervisor's guest is shut down with its data" {
	kill_each 'aibox-log .*vm.log|aibox-proxy .*fork|host/vm '
	ends_cleanly
}
