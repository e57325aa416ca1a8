#!/usr/bin/env bats
# The console's server and API, with real httpd, curl and aibox, on a stopped box.
# shellcheck disable=SC2030,SC2031,SC2154 # bats sets stderr, and runs teardown in the test's shell.

load ../support/common
load ../support/snapshot
load ../support/web

setup() {
	given_home
	given_stopped_box
	# Each aibox that the console starts notes its arguments and environment.
	RAN=$BATS_TEST_TMPDIR/ran
	printf '[[ $0 != */aibox || $1 == web ]] || cat /proc/$$/{cmdline,environ} | tr "\\0" "\\n" >>%q\n' "$RAN" >"$HOME/spy"
}

teardown() {
	[[ -z ${OTHER_PID-} ]] || kill "$OTHER_PID" 2>/dev/null || true
	remove_console
	remove_stopped_box
}

# The console of a copy of aibox, whose dispatcher first runs the file "spy".
given_watched_console() {
	local copy=$BATS_TEST_TMPDIR/watched
	mkdir -p "$copy"
	cp -R "$AIBOX_ROOT"/{aibox,lib,services,web} "$copy/"
	ln -sfn "$AIBOX_ROOT/build" "$copy/build"
	sed -i "1a [[ \$- == *u* ]] || source $HOME/spy" "$copy/aibox"
	AIBOX_ROOT=$copy given_console --no-open
}

# refused CODE TEXT
refused() {
	answered "$@"
	[[ ! -e $RAN ]] || fail_with 'aibox was run:\n%s\n' "$(<"$RAN")"
}

# A tab, as the server knows one.
open_tab() {
	curl -sN -H "Authorization: Bearer $TOKEN" "$ORIGIN/cgi-bin/api/watch" >"$BATS_TEST_TMPDIR/stream" 3>&- &
	OTHER_PID=$!
	eventually 60 test -s "$BATS_TEST_TMPDIR/stream"
}

nothing_is_left() {
	port_is_closed && ! compgen -G "$XDG_RUNTIME_DIR/aibox/console.*" && no_process_is_left
}

no_process_is_left() {
	! pgrep -f "$XDG_RUNTIME_DIR/aibox" && ! find /proc/[0-9]*/cwd -maxdepth 0 -lname "$XDG_RUNTIME_DIR/*" 2>/dev/null | grep .
}

@test "it listens on loopback alone, and its status is the command's" {
	given_console --no-open

	[[ $WEB_URL =~ ^http://127\.0\.0\.1:8787/#token=[0-9a-f]{64}$ ]]
	equals "$(ss -Hltn | awk '{ print $4 }')" 127.0.0.1:8787
	api status
	answered 200
	equals "${BODY%$'\n'}" "$(aibox status --json)"
	api 'status?box=absent'
	answered 409 "there is no box 'absent'"
}

@test "a request without the token, or from elsewhere, runs nothing" {
	given_watched_console
	local post=(snapshot/create -d '{"name":"first"}') other

	request "${post[@]}"
	refused 401 'token is missing or wrong'
	for other in "${TOKEN%?}" "${TOKEN}0" "${TOKEN%?}x" "x${TOKEN#?}" ''; do
		request "${post[@]}" -H "Authorization: Bearer $other"
		refused 401
	done
	request "status?token=$TOKEN" -b "token=$TOKEN"
	refused 401
	for other in "evil.example:$PORT" "localhost:$PORT" 127.0.0.1 "127.0.0.1:$PORT.evil.example" ''; do
		api "${post[@]}" -H "Host: $other"
		refused 403 'answers only at'
	done
	for other in http://evil.example http://127.0.0.1:4096 "${ORIGIN}0" "https://127.0.0.1:$PORT" null; do
		api "${post[@]}" -H "Origin: $other"
		refused 403 'own page'
	done
	api status -H 'Sec-Fetch-Site: same-site'
	refused 403 'own page'

	api "${post[@]}" -H "Origin: $ORIGIN" -H 'Sec-Fetch-Site: same-origin'
	answered 202
	eventually 60 job_is 1 'done'
	equals "$(snapshot_names)" first
	grep -qx first "$RAN"
}

@test "a bad method, size, body or value runs nothing" {
	given_watched_console
	local body

	api 'snapshot/create?name=first'
	refused 405 'takes only POST'
	api snapshot/create -X PUT
	# BusyBox 1.38 refuses that method itself.
	[[ $CODE == 400 ]] || refused 405
	api exec -d '{}'
	refused 404
	api net/allow --data-binary @- < <(printf '%-65537s' '{"rule":"example.org"}')
	refused 413 '64 KiB'
	# Only announced: a client that is still sending when the refusal comes may see a reset in its place.
	api net/allow -H 'Content-Length: 20000000' -d '{'
	refused 413
	api net/allow -H 'Transfer-Encoding: chunked' -d '{"rule":"example.org"}'
	refused 411
	for body in '{"rule":' '[]' '{"rule":"a.org"} x' '{"rule":"a.org","rule":"b.org"}' '{"rule":"a\u0000b"}' $'{"rule":"\xff"}'; do
		api net/allow -d "$body"
		refused 400 'not a JSON object'
	done
	for body in '{"rule":"--global"}' '{"rule":"a.org","for":"-h"}' '{"rule":"a.org","box":"-x"}'; do
		api net/allow -d "$body"
		refused 400 "must not start with '-'"
	done
	api 'snapshot/diff?name=%2Dy'
	refused 400 "must not start with '-'"
	api net/allow -d '{"rule":"a.org","globl":true}'
	refused 400 "has no field 'globl'"
	api 'net/allow?box=other' -d '{"rule":"a.org"}'
	refused 400 'in the body'

	api net/allow --data-binary @- < <(printf '%-65536s' '{"rule":"example.org"}')
	answered 202
	eventually 60 job_is 1 'done'
	contains "$(aibox net list)" example.org
}

@test "a value is one word, and neither a header nor a secret reaches the command or a file" {
	given_watched_console

	api snapshot/create -H 'Proxy: http://127.0.0.1:9' -d '{"name":"a b; touch $HOME/made `touch $HOME/made`"}'
	eventually 60 job_is 1 failed
	contains "$BODY" "'a b; touch \$HOME/made \`touch \$HOME/made\`' is not a snapshot name"
	api key/set -d '{"provider":"openai","key":"sk-made-up-secret"}'
	eventually 60 job_is 2 'done'

	[[ ! -e $HOME/made ]]
	grep -rq sk-made-up-secret "$HOME/.local/share/aibox/keys"
	grep -qx "HOME=$HOME" "$RAN"
	run -1 grep -rE "HTTP_|$TOKEN|sk-made-up-secret" "$RAN" "$WEB_LOG" "$XDG_RUNTIME_DIR"
	lacks "$BODY" sk-made-up-secret
}

@test "the page forbids framing and outside code, and no static path leads out of the assets" {
	given_console --no-open
	local assets path

	run -0 curl -si "$ORIGIN/"
	contains "$output" "Content-Security-Policy: default-src 'none'; script-src 'self';"
	contains "$output" "frame-ancestors 'none'"
	lacks "$output" Set-Cookie
	lacks "$output" "$TOKEN"
	[[ $output =~ src=\"(/[0-9a-f]+)/main.js ]]
	assets=${BASH_REMATCH[1]}
	equals "$(curl -s -o /dev/null -w '%{http_code} %{content_type}' "$ORIGIN$assets/main.js")" '200 text/javascript'
	for path in /index.html "$assets/../index.html" "$assets/%2e%2e/index.html" /../httpd.conf /jobs/ /cgi-bin/ /%3F/ /%3Fa/?b; do
		[[ $(curl -s --path-as-is -o /dev/null -w '%{http_code}' "$ORIGIN$path") == 40[034] ]] || fail_with 'served: %s\n' "$path"
	done
	equals "$(curl -s -o /dev/null -w '%{http_code}' -H 'Host: evil.example' "$ORIGIN/")" 403
	equals "$(curl -s -o /dev/null -w '%{http_code}' "$ORIGIN/?a=b")" 200
}

@test "the answer to HEAD has no body" {
	given_console --no-open
	answer_to() { curl -s -o /dev/null -w '%{http_code} %{size_download}' -X "$1" "$ORIGIN$2"; }

	[[ $(answer_to GET /) == '200 '[1-9]* ]]
	equals "$(answer_to HEAD /)" '200 0'
	equals "$(answer_to HEAD /absent/)" '404 0'
	equals "$(answer_to HEAD /cgi-bin/api/status)" '401 0'
}

# given_cgi_start PERL: the API's program starts after that code, as another BusyBox would start it.
given_cgi_start() {
	local link=("$XDG_RUNTIME_DIR"/aibox/console.*/site/cgi-bin/api)
	printf '#!/usr/bin/perl\n%s;\nexec {q(%s)} "api";\n' "$1" "$AIBOX_ROOT/build/bin/aibox-web" >"$HOME/api"
	chmod +x "$HOME/api"
	ln -sf "$HOME/api" "${link[0]}"
}

@test "a command ends with the console, though BusyBox 1.38 gives a CGI its own process group" {
	echo '[[ $0 != */aibox || $1 == web ]] || { echo $$ >"$HOME/command"; exec sleep 300; }' >"$HOME/spy"
	given_watched_console
	given_cgi_start setpgrp
	api status 2>/dev/null 3>&- &
	eventually 60 test -s "$HOME/command"
	OTHER_PID=$(<"$HOME/command")
	has_ended() { ! grep -qs . "/proc/$OTHER_PID/cmdline"; }

	remove_console

	eventually 60 has_ended
	OTHER_PID=
}

@test "the browser gets a code that works once, and not the token, also from a BusyBox built without REMOTE_PORT" {
	printf '#!/bin/sh\necho "$@" >"$HOME/opened"\n' >"$HOME/browser"
	chmod +x "$HOME/browser"
	BROWSER=$HOME/browser given_console
	eventually 60 test -s "$HOME/opened"
	[[ $(<"$HOME/opened") =~ ^"$ORIGIN"/#code=([0-9a-f]{64})$ ]]
	local bearer="Authorization: Bearer ${BASH_REMATCH[1]}"
	given_cgi_start 'delete $ENV{REMOTE_PORT}'

	request status -H "$bearer"
	answered 401
	request login -H "$bearer" -d ''
	answered 200 "{\"token\":\"$TOKEN\"}"
	request login -H "$bearer" -d ''
	answered 401 'worked only once'
}

@test "it passes over a busy port and a box's port, and each start has its own token" {
	given_box_config other 'share: none' 'services: {site: {port: 9001}}'
	given_console --no-open --port 9000
	OTHER_PID=$WEB_PID
	local first=$TOKEN

	given_console --no-open --port=9000

	equals "$PORT" 9002
	contains "$(<"$WEB_LOG")" 'Port 9000 is taken'
	request status -H "Authorization: Bearer $first"
	answered 401
	run -2 --separate-stderr aibox web --port 80x
	contains "$stderr" "'80x' is not a port"
}

@test "Ctrl-C closes the port at once, lets a job finish, and leaves nothing" {
	given_console --no-open
	open_tab
	hold_box
	api snapshot/create -d '{"name":"late"}'
	eventually 60 job_says 1 'Waiting for another aibox command'

	kill -INT "$WEB_PID"

	eventually 60 grep -q 'Waiting for the console' "$WEB_LOG"
	port_is_closed
	release_box
	wait "$WEB_PID"
	equals "$(snapshot_names)" late
	eventually 60 nothing_is_left
}

@test "a job can be cancelled, from the API or with a second Ctrl-C" {
	given_console --no-open
	hold_box
	api snapshot/create -d '{"name":"one"}'
	api snapshot/create -d '{"name":"two"}'
	eventually 60 job_says 1 Waiting

	api job/cancel -d '{"id":"1"}'

	eventually 60 job_is 1 cancelled
	api jobs
	equals "$(jq -r 'map(.state) | join(" ")' <<<"$BODY")" 'cancelled running'
	remove_console
	release_box
	eventually 60 nothing_is_left
	equals "$(snapshot_names)" ''
}

@test "with its last tab gone it stays for a job, and then stops" {
	given_console --no-open
	open_tab
	hold_box
	api snapshot/create -d '{"name":"late"}'

	kill -KILL "$OTHER_PID"

	eventually 60 grep -q 'The last tab is closed' "$WEB_LOG"
	job_is 1 running
	release_box
	wait "$WEB_PID"
	equals "$(snapshot_names)" late
	eventually 60 nothing_is_left
}

@test "a killed console leaves no process, and the next one removes its folder" {
	given_console --no-open
	open_tab

	kill -KILL "$WEB_PID"

	eventually 60 no_process_is_left
	given_console --no-open
	equals "$PORT" 8787
	remove_console
	nothing_is_left
}
