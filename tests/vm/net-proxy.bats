#!/usr/bin/env bats
# The proxy as a real guest meets it, through the link.

load ../support/box
load ../support/namespace

setup() {
	given_box
}

teardown() {
	end_started
	restore_box_settings
}

listens() {
	[[ $(ss -Hltn "sport = :$1") ]]
}

@test "a guest is told the command that allows a host, and it works at once" {
	echo served >page
	start python3 -m http.server --bind 203.0.113.11 8041 >/dev/null 2>&1
	eventually 20 listens 8041

	run -0 aibox exec curl -sS http://other.example.org:8041/page
	[[ ${lines[-1]} == '  aibox net allow other.example.org:8041' ]]
	aibox net allow other.example.org:8041

	equals "$(aibox exec curl -sS http://other.example.org:8041/page)" served
	equals "$(aibox net log --json --last 2 | jq -c '[.connections[].verdict]')" '["blocked","allowed"]'
}

@test "a port of the host appears in the guest, and leaves with its connections" {
	start socat TCP-LISTEN:8042,bind=127.0.0.1,fork PIPE
	eventually 20 listens 8042
	aibox net allow 127.0.0.1:8042
	start "$AIBOX_ROOT/aibox" exec bash -c 'exec 3<>/dev/tcp/127.0.0.1/8042; echo ping >&3; cat <&3; echo ended' >seen
	eventually 60 grep -q ping seen

	aibox net remove 127.0.0.1:8042

	eventually 60 grep -q ended seen
	run -1 in_box 'exec 3<>/dev/tcp/127.0.0.1/8042'
	contains "$output" 'Connection refused'
}
