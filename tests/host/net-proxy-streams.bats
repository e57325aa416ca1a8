#!/usr/bin/env bats
# What the proxy carries, and what it survives.

load ../support/proxy

RULES='allow: [good.test, "good.test:7", "good.test:25", "good.test:8000"]'

@test "bulk arrives whole in each direction, however it is framed" {
	given_proxy "$RULES"

	fetch https://good.test/bulk | cmp - "$MOCK/bulk"
	fetch http://good.test/bulk | cmp - "$MOCK/bulk"
	fetch -v --data-binary "@$MOCK/bulk" http://good.test/ 2>trace | cmp - "$MOCK/bulk"
	grep -q '^< HTTP/1.1 100 ' trace
	fetch -H 'Transfer-Encoding: chunked' --data-binary "@$MOCK/bulk" http://good.test/ | cmp - "$MOCK/bulk"
	equals "$(fetch http://good.test/{unframed,chunked,count})" 'to the endonetwo1;'
	equals "$(fetch --http1.0 --raw http://good.test/{unframed,chunked})" 'to the endonetwo'
	equals "$(client both_ways)" '40 whole'
}

@test "either side may end first, a server may speak first, and a WebSocket works" {
	given_proxy "$RULES"

	[[ $(send 'CONNECT good.test:7 HTTP/1.1\r\n\r\nping') == *$'\r\n\r\npingbye' ]]
	equals "$(client send_after_server_end)" '220 ready'
	eventually 10 grep -qx 'COUNTED 1000000' "$MOCK/requests"
	contains "$(client websocket)" $'Upgrade: websocket\r\n\r\nfirst;second;'
}

@test "each request on a kept connection is judged, and its Host comes from its URL" {
	given_proxy "$RULES"

	run -0 fetch -w ' %{http_code} %{num_connects}\n' -o /dev/null -o /dev/null http://good.test/ http://other.test/
	equals "$output" $' 200 1\n 403 0'
	run -0 send '%s http://%s/ HTTP/1.1\r\nHost: other.test\r\n\r\n' HEAD good.test GET good.test:8000 GET other.test
	equals "$(grep -ao 'HTTP/1.1 ...' <<<"$output" | xargs)" 'HTTP/1.1 200 HTTP/1.1 200 HTTP/1.1 403'
	equals "$(<"$MOCK/requests")" $'GET good.test /\nHEAD good.test /\nGET good.test:8000 /'
}

@test "a server's connection is used again, and a request that it drops is sent once more" {
	given_proxy "$RULES"

	equals "$(fetch http://good.test/{count,count,first-only,count})" '1;2;hello from good.test2;'
}

@test "headers for one hop stay behind, and nothing rides in a body" {
	given_proxy "$RULES"

	run -0 fetch -U guest:secret -H 'Connection: X-Hop' -H 'X-Hop: 1' -H 'X-Kept: 2' http://good.test/headers
	contains "$output" 'X-Kept: 2'
	lacks "$output" X-Hop
	lacks "$output" Proxy-
	local framing
	for framing in 'Content-Length: 4\r\nTransfer-Encoding: chunked\r\n\r\n' 'Content-Length: 1\r\nContent-Length: 2\r\n\r\n' \
		'Transfer-Encoding: chunked\r\n\r\nzz\r\n' 'Content-Length : 0\r\n\r\n'; do
		contains "$(send 'POST http://good.test/ HTTP/1.1\r\n%bGET /hidden HTTP/1.1\r\n\r\n' "$framing")" 'HTTP/1.1 400 '
	done
	lacks "$(<"$MOCK/requests")" hidden
}

@test "a server's fault reaches the guest as a fault" {
	given_proxy "$RULES"

	run -18 fetch http://good.test/cut-short
	run -0 fetch -w '%{http_code} ' -o /dev/null -o /dev/null -o /dev/null http://good.test/{two-framings,silence,unasked-switch}
	equals "$output" '502 502 502 '
	equals "$(fetch -H Expect: --data-binary "@$MOCK/bulk" http://good.test/early)" stop
	contains "$(fetch -H Expect: --data-binary "@$MOCK/bulk" http://other.test/)" 'not on the allow list'
}

@test "garbage and oversized heads leave the next request served" {
	given_proxy "$RULES"

	contains "$(send 'GET http://good.test/ HTTP/1.1\r\nX: %065536d\r\n\r\n' 0)" '431 The head is over the limit of 64 KiB'
	contains "$(send 'GET http://good.test/ HTTP/1.1\r\nX: %060000d\r\n\r\n' 0)" 'HTTP/1.1 200 '
	contains "$(send 'GET / HTTP/1.1\r\nHost: good.test\r\n\r\n')" 'HTTP/1.1 400 '
	equals "$(client garbage)" 'HTTP/1.1 200 OK'
	eventually 10 grep -Eqx 'Threads:\s+1' "/proc/$(server_process)/status"
}

@test "1,024 idle or slow connections leave the next request served, in under 100 MB" {
	given_proxy "$RULES"

	run -0 client idle_crowd "$(server_process)"

	equals "${lines[0]}" 'newcomer HTTP/1.1 200 OK'
	equals "${lines[1]}" 'oldest HTTP/1.1 503 This box is at its limit of 1,024 open connections'
	equals "${lines[2]}" 'newest HTTP/1.1 200 OK'
	((${lines[3]#megabytes } < 100))
}

@test "past 1,024 tunnels a request is told the limit, until one closes" {
	given_proxy "$RULES"
	local server after
	server=$(server_process)
	answers 200 good.test:7

	run -0 client tunnel_crowd "$server"

	equals "${lines[0]}" 'over HTTP/1.1 503 This box is at its limit of 1,024 open connections'
	((${lines[1]#megabytes } < 100))
	equals "${lines[2]}" 'after HTTP/1.1 200 OK'
	eventually 20 grep -Eqx 'Threads:\s+1' "/proc/$server/status"
	after=("/proc/$server"/fd/*)
	((${#after[@]} < 10))
}

@test "the two processes end together, and a new proxy takes over a dead one's sockets" {
	given_proxy 'allow: [good.test, "127.0.0.1:7"]'
	local status=0
	answers 200 good.test:80
	kill -KILL "$(server_process)"
	wait "$PROXY" || status=$?
	equals "$status" 1

	given_proxy 'allow: [good.test, "127.0.0.1:7"]'
	hold stream "$RUN/doors/7.sock" ping
	eventually 10 grep -q ping stream
	kill -KILL "$PROXY"
	eventually 10 has_ended "$HELD"

	given_proxy 'allow: [good.test, "127.0.0.1:7"]'
	eventually 10 answers 200 good.test:80
	equals "$(socat -t 20 - "UNIX-CONNECT:$RUN/doors/7.sock" <<<ping)" $'ping\nbye'
}

@test "the process that faces the guest cannot reach the user's files, sockets or programs" {
	SOME_API_KEY=sk-in-the-environment given_proxy "$RULES"
	lacks "$(tr '\0' ' ' <"/proc/$PROXY/environ")" sk-in
	local command abi
	mapfile -d '' command <"/proc/$PROXY/cmdline"
	end_started
	cc -D_GNU_SOURCE -shared -fPIC -o probe.so "$AIBOX_ROOT/tests/support/proxy_probe.c"
	mkdir -p .local/share/aibox/keys
	echo secret | tee .local/share/aibox/keys/openai >"$RUN/host-env"
	start socat UNIX-LISTEN:daemon.sock,fork OPEN:/dev/null
	eventually 10 test -S daemon.sock

	for abi in 1 2 6 99; do
		start_in_network env LD_PRELOAD=./probe.so "AIBOX_TEST_LANDLOCK_ABI=$abi" "PROBE_POLICY=$POLICY" \
			PROBE_KEY=.local/share/aibox/keys/openai "PROBE_ENVIRONMENT=$RUN/host-env" "${command[@]}" >seen
		eventually 10 test -S "$SOCKET"
		answers 200 good.test:80
		kill $! && wait $!
		equals "$(grep -v refused seen)" 'read policy: done'
		equals "$(grep -c refused seen)" 7
	done
}
