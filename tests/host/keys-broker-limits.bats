#!/usr/bin/env bats
# The broker's confinement, and how it stands up to bad and greedy clients.

load ../support/broker

# given_clients KIND COUNT: see broker_clients.py.
given_clients() {
	local ready=ready.${#STARTED[@]}
	start python3 "$AIBOX_ROOT/tests/support/broker_clients.py" "$SOCKET" "$@" >"$ready"
	eventually 60 test -s "$ready"
}

# process_fact PROCESS NAME
process_fact() {
	awk -v name="$2:" '$1 == name { print $2 }' "/proc/$1/status"
}

peak_is_under_mib() {
	local peak
	peak=$(($(process_fact "$(server_process)" VmHWM) + $(process_fact "$BROKER" VmHWM)))
	((peak < $1 * 1024)) || fail_with 'the broker took %s KiB\n' "$peak"
}

cannot_leave_its_folders() {
	local settings=${SOCKET%/doors/*}/broker/settings
	cp "$settings" "$settings.copy"
	ln -sf "$settings.copy" "$settings"
	ask
	served

	cp "$settings.copy" "$KEYS/elsewhere"
	ln -sf "$KEYS/elsewhere" "$settings"
	ask
	refused 500 'cannot read its settings'

	ln -sf "$settings.copy" "$settings"
	ln -sf "$HOME/elsewhere" "$LEDGER/$TODAY"
	ask
	refused 400 'cannot be written'
	[[ ! -e $HOME/elsewhere ]]
}

@test "the half that faces the guest has no rights, and reaches neither the key store nor the home" {
	given_cap 1M
	local server
	server=$(server_process)

	equals "$(process_fact "$server" Seccomp) $(process_fact "$server" NoNewPrivs)" '2 1'
	equals "$(process_fact "$server" CapEff)" 0000000000000000
	(($(process_fact "$server" Seccomp_filters) > $(process_fact "$BROKER" Seccomp_filters)))
	cannot_leave_its_folders
	lacks "$(ps -ww -o args= "$BROKER" "$server")" "$KEY"
	lacks "$(grep -rah '' "$XDG_RUNTIME_DIR" "$LEDGER" broker.log)" "$KEY"
}

@test "the same holds with the Landlock of Debian 12's kernel" {
	AIBOX_TEST_LANDLOCK_ABI=2 given_cap 1M

	cannot_leave_its_folders
}

@test "when either half ends, so does the other" {
	given_broker
	local status=0
	kill -KILL "$(server_process)"
	wait "$BROKER" || status=$?
	equals "$status" 1

	start_broker default
	kill "$BROKER"
	eventually 10 eval '! answers'
}

@test "settings that are missing or cut short let nothing through" {
	given_cap 1M
	local settings=${SOCKET%/doors/*}/broker/settings

	truncate -s -10 "$settings"
	ask
	refused 500 'cannot read its settings'
	rm "$settings"
	ask
	refused 500 'cannot read its settings'
	upstream_got 0
}

@test "a head or a body past its limit is refused by name, and the largest of each passes" {
	given_broker
	local request head
	request=$(body hello)
	printf -v head '%s\r\n' 'POST /anthropic/v1/messages HTTP/1.1' 'Host: 127.0.0.1:3129' "Content-Length: ${#request}" 'Connection: close'
	printf -v head '%sX: %0*d' "$head" $((65536 - ${#head} - 7)) 0
	contains "$(printf '%s0\r\n\r\n%s' "$head" "$request" | socat -t 30 - "UNIX:$SOCKET,shut-none")" 'limit of 64 KiB'
	contains "$(printf '%s\r\n\r\n%s' "$head" "$request" | socat -t 30 - "UNIX:$SOCKET,shut-none")" MOCK_DONE

	{ printf '{}' && head -c $((64 * 1024 * 1024 - 2)) /dev/zero | tr '\0' ' '; } >largest
	call /anthropic/v1/messages -X POST -T largest
	served
	echo >>largest
	call /anthropic/v1/messages -X POST -T largest
	refused 413 'limit of 64 MiB'
	call /anthropic/v1/messages -X POST -T - <largest
	refused 413 'limit of 64 MiB'
	upstream_got 2
	peak_is_under_mib 100
}

@test "garbage and 1,024 idle connections leave the next request served" {
	given_broker
	given_clients garbage 200
	given_clients idle 1024

	ask
	served
	peak_is_under_mib 50
}

@test "clients that stall in a head or a body leave the next request served, in bounded memory" {
	given_broker
	given_clients long-head 1024
	ask
	served
	given_clients short-body 1024
	ask
	served
	given_clients huge-body 3
	ask
	served

	peak_is_under_mib 125
}

@test "64 requests are with the provider at once, the rest wait, and connection 1,025 is told the limit" {
	given_broker
	given_clients waiting 1024
	eventually 30 upstream_got 64

	# A probe that comes too soon takes the place of a client whose request is not read yet.
	eventually 30 eval 'given_clients waiting 8; call /; refused 503 "limit of 1,024 open connections"'
	upstream_got 64
	peak_is_under_mib 100

	kill "${STARTED[@]:1}"
	eventually 30 eval 'ask; served'
}
