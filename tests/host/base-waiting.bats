#!/usr/bin/env bats
# Waits on a slow host, with the limits made short.

load ../support/link

setup() {
	given_host
	given_guest default
	DISK=$HOME/.local/share/aibox/boxes/default/state.qcow2
}

teardown() { remove_host; }

# In these tests a pause takes no time, and is printed.
INSTANT='pause() { echo "$1"; }'

@test "a wait polls often at first, then once a second, and its pauses add up to its limit" {
	run -1 in_library base/process "$INSTANT; wait_until 600 false"
	equals "${lines[0]} ${lines[-2]}" '0.020 1.000'
	((${#lines[@]} < 1000))
	equals "$(awk '{ sum += $1 } END { printf "%.3f", sum }' <<<"$output")" 600.000
	run -0 in_library base/process "$INSTANT; wait_until 600 true"
	equals "$output" ''
}

# given_worker CODE: a process that runs the code, and then makes a file.
given_worker() {
	start timeout 60 bash -c 'echo $$ >pid; eval "$1"; : >done' bash "$1"
	eventually 30 test -s pid
	in_library base/process 'process_record worker "$(<pid)"; rm pid'
}

@test "a process that is still working is given its time again, and one that only sleeps is not" {
	given_worker 'sleep 8'
	run -1 in_library base/process "$INSTANT; wait_while_working 1 worker test -e done >pauses"
	(($(wc -l <pauses) < 120))
	given_worker 'until ((SECONDS >= 4)); do :; done'
	in_library base/process 'wait_while_working 1 worker process_gone worker'
}

# await_boot STEP ANSWER_AFTER: the guest takes that step in each second, and answers after that many.
await_boot() {
	STEP=$1 ANSWER=$2 DISK=$DISK in_library box/boot 'process_record vm $$; vm_stop() { :; }
		LINK_BOOT_SECONDS=60 BOOT_LIMIT_SECONDS=180
		pause() { :; }
		boot_look_for_failure() { eval "$STEP"; }
		answers() { ((waited >= ANSWER)); }
		boot_await answers'
}

@test "a boot that shows progress is waited for up to a limit, and a stuck one is not" {
	await_boot 'echo >>"$DISK"' 150
	run -1 await_boot : 150
	contains "$output" 'did not answer in 1 minutes'
	contains "$output" $'first try again: aibox start\n  go back to an earlier disk'
	run -1 await_boot 'echo >>"$DISK"' 500
	contains "$output" 'did not answer in 3 minutes'
}
