#!/usr/bin/env bats
# How tests/run counts and records.

load ../support/common
load ../support/results

setup() {
	given_home
	# shellcheck disable=SC2034 # Read by results_record.
	RESULTS_RECORD=$HOME/results/commit
}

teardown() { remove_home; }

# finish LINE...: as tests/run does, for that output.
finish() {
	printf '%s\n' "$@" >tap
	results_table tap >table
	results_record table
	results_report table
}

@test "a failure or a skip fails the run and its file, an online failure has a status of its own, and no test is no pass" {
	run -1 finish '# file tests/a.bats' 'not ok 1 one in 5ms' 'ok 2 two in 9000ms' '# file tests/b.bats' 'ok 3 three # skip' \
		'# file tests/c.bats' 'ok 4 four in 2000ms'
	equals "${lines[1]}" '#    9 s  tests/a.bats: two'
	equals "${lines[-1]}" '2 passed, 2 failed'
	equals "$(results_failed_files | xargs)" 'tests/a.bats tests/b.bats'

	run -3 finish '# file tests/a.bats' 'ok 1 one in 5ms' '# file tests/d-online.bats' 'not ok 2 far in 1ms'
	contains "$output" $'online: 0 passed, 1 failed\n1 passed, 0 failed'
	equals "$(results_failed_files | xargs)" 'tests/b.bats tests/d-online.bats'

	run -0 finish '# file tests/b.bats' 'ok 1 three in 1ms'
	run -1 finish '1..0'
}
