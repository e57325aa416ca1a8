#!/usr/bin/env bats
# Hosts and calls in the console's inbox, with the real proxy and broker: tests/browser/console-held.js.

load ../support/api
load ../support/web

teardown() {
	remove_console
	end_started
	remove_home
}

@test "a host is allowed for an hour, a call is approved as text, and one too long to show can only be rejected" {
	given_apis 'network: ask' "apis: {github: {approve: ['POST /*']}}"
	start_in_network "$AIBOX_ROOT/services/host/door" default proxy
	eventually 20 test -S "${SOCKET%/*}/proxy.sock"
	post() { start curl -s --unix-socket "$SOCKET" "http://api.github.com/$1" -H 'Content-Type: text/plain' --data-binary "$2" -o "$1.reply"; }
	head -c 1100000 /dev/zero | tr '\0' x >long
	post good '<img src=x onerror=alert(1)><b>bold'
	post long @long
	given_console --no-open
	printf 'CONNECT other.test:443 HTTP/1.1\r\n\r\n' >connect
	start socat -t 0.05 'OPEN:connect,ignoreeof!!CREATE:connected' "UNIX-CONNECT:${SOCKET%/*}/proxy.sock"

	in_browser console-held held

	contains "$(<connected)" 'HTTP/1.1 200'
	equals "$(aibox net list --json | jq -c '[.rules[] | select(.expires).rule]')" '["other.test:443"]'
	contains "$(<good.reply)" '"path": "/good"'
	equals "$(jq -r .path "$MOCK/requests")" /good
	contains "$(<long.reply)" 'the user said no'
}
