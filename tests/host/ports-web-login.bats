#!/usr/bin/env bats
# The web login in front of a web UI, with a server that tells what it was sent.

load ../support/link

PASSWORD=0123456789abcdef0123456789abcdef
COOKIE=aibox.default.ui=fedcba9876543210fedcba9876543210
URL=http://127.0.0.1:4096

setup() {
	given_host
	printf '%s\n' "$PASSWORD" "$COOKIE" 'aibox -b web' >secrets
	mkdir tickets
	# In systemd's place: returns at once, and keeps a mark for as long as the server runs.
	cat >start-server <<-END
		#!/bin/sh
		mkdir running || exit 0
		([ -e broken ] || timeout 30 python3 "$AIBOX_ROOT/tests/support/echo_server.py" 5000; rm -r running) >/dev/null 2>&1 &
	END
	chmod +x start-server
	start "${HOST_ADMIN[@]}" unshare --pid --fork --kill-child systemd-socket-activate -l 127.0.0.1:4096 -E PATH \
		"$AIBOX_ROOT/build/bin/aibox-guest-web-login" ui secrets tickets 5000 running ./start-server 2>/dev/null
	WEB_LOGIN=$!
	eventually 5 host_listens 127.0.0.1:4096
}

teardown() {
	kill -KILL "$WEB_LOGIN"
	remove_host
}

code() {
	host curl -s -o /dev/null -w '%{http_code} ' "$@"
}

@test "the server starts at the first request that has the password, and not before" {
	equals "$(code $URL/)$(code -u ui:wrong $URL/)$(code -b "${COOKIE}0" $URL/)" '401 401 401 '
	[[ ! -e running ]]
	equals "$(code -u "ui:$PASSWORD" $URL/)$(code -b "a=b; $COOKIE" $URL/)" '200 200 '
}

@test "the login form and a ticket each lead back to the page, and a ticket works once" {
	contains "$(host curl -s "$URL/a?b='<")" "action='/.aibox/login/a?b=&#39;&#60;'"
	contains "$(host curl -s $URL/)" 'aibox -b web service password ui'
	contains "$(host curl -s -d password=wrong $URL/.aibox/login/)" 'That is not the password'
	equals "$(host curl -sL -c jar -d "password=$PASSWORD" "$URL/.aibox/login/a?b=c" | jq -r .path)" '/a?b=c'

	local ticket=${PASSWORD//0/1}
	touch "tickets/ui.$ticket"
	equals "$(host curl -sL -c jar "$URL/.aibox/ticket/$ticket/?folder=/x" | jq -r .path)" '/?folder=/x'
	equals "$(code "$URL/.aibox/ticket/$ticket/")" '401 '
	touch -d '11 minutes ago' "tickets/ui.$ticket"
	equals "$(code "$URL/.aibox/ticket/$ticket/")" '401 '
}

@test "each request of a connection is checked" {
	local allowed=(-s -o /dev/null -w '%{http_code}/%{num_connects} ' -b "$COOKIE")
	run -0 host curl "${allowed[@]}" $URL/ --next "${allowed[@]}" -d body -H "Origin: $URL" $URL/ \
		--next "${allowed[@]}" -H 'Origin: http://127.0.0.1:4097' $URL/
	equals "$output" '200/1 200/0 403/0 '
	run -0 host curl "${allowed[@]}" $URL/ --next "${allowed[@]:0:5}" $URL/
	equals "$output" '200/1 401/0 '
}

@test "bodies and WebSockets pass whole, and the server sees its own address" {
	head -c 3M /dev/urandom >body
	local sum framing
	sum=$(sha256sum <body)
	for framing in 'Accept: */*' 'Transfer-Encoding: chunked'; do
		run -0 host curl -s -b "$COOKIE" -H "$framing" -H 'Host: 192.168.7.1:4096' -H 'Origin: http://192.168.7.1:4096' --data-binary @body $URL/
		equals "$(jq -r '"\(.sha256) \(.host) \(.origin)"' <<<"$output")" "${sum%% *} 127.0.0.1:5000 http://127.0.0.1:5000"
	done
	run -0 host socat -t 5 - TCP:127.0.0.1:4096 < <(printf 'GET / HTTP/1.1\r\nHost: x\r\nCookie: %s\r\nUpgrade: websocket\r\n\r\n\1frame' "$COOKIE")
	[[ $output == 'HTTP/1.1 101'*$'\1frame' ]]
}

@test "a server that fails is reported and tried again; missing secrets let nobody in" {
	touch broken
	run -0 host curl -s -b "$COOKIE" $URL/
	contains "$output" 'ui did not start; see why with: aibox -b web service logs ui'
	rm broken
	equals "$(code -b "$COOKIE" $URL/)" '200 '
	printf '\n=\n\n' >secrets
	equals "$(code -b "$COOKIE" $URL/)$(code -u ui: $URL/)" '503 503 '
}
