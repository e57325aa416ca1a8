# shellcheck shell=bash
# A real console, and curl or a browser to talk to it.

# given_console [OPTION...]: sets WEB_PID, WEB_URL, ORIGIN, PORT and TOKEN. Its stderr is in WEB_LOG.
given_console() {
	local printed=$BATS_TEST_TMPDIR/web.out
	WEB_LOG=$BATS_TEST_TMPDIR/web.log
	rm -f "$printed"
	"$AIBOX_ROOT/aibox" web "$@" >"$printed" 2>"$WEB_LOG" 3>&- &
	WEB_PID=$!
	eventually 60 test -s "$printed" || fail_with '%s\n' "$(<"$WEB_LOG")" || return
	WEB_URL=$(<"$printed")
	ORIGIN=${WEB_URL%%/#*} TOKEN=${WEB_URL#*=}
	PORT=${ORIGIN##*:}
}

# The second signal cancels the jobs that a failed test left.
remove_console() {
	[[ -n ${WEB_PID-} ]] || return 0
	eventually 60 interrupt_until_stopped
	WEB_PID=
}

interrupt_until_stopped() {
	! kill -INT "$WEB_PID" 2>/dev/null
}

port_is_closed() {
	[[ -z $(ss -Hltn "sport = $PORT") ]]
}

# request ROUTE [CURL_OPTION...]: with no token. Sets CODE and BODY.
request() {
	BODY=$(curl -sS --max-time 120 -w '%{http_code}' "${@:2}" "$ORIGIN/cgi-bin/api/$1")
	CODE=${BODY: -3} BODY=${BODY%???}
}

api() {
	request "$@" -H "Authorization: Bearer $TOKEN"
}

# answered CODE [TEXT]
answered() {
	equals "$CODE" "$1" || fail_with '%s\n' "$BODY" || return
	contains "$BODY" "${2-}"
}

# job_is ID STATE
job_is() {
	api "job?id=$1"
	contains "$BODY" "\"state\":\"$2\"" 2>/dev/null
}

job_says() {
	api "job?id=$1"
	contains "$BODY" "$2" 2>/dev/null
}

# Until release_box, commands that change the box wait: a long job with no VM.
hold_box() {
	mkdir -p "$HOME/.local/state/aibox/locks"
	exec {BOX_LOCK}>>"$HOME/.local/state/aibox/locks/box-default"
	flock "$BOX_LOCK"
}

release_box() {
	flock -u "$BOX_LOCK"
}

# in_browser SCRIPT SCENE: a scene of tests/browser/SCRIPT.js, against the console.
in_browser() {
	WEB_URL=$WEB_URL WEB_PID=$WEB_PID timeout 600 node "$AIBOX_ROOT/tests/browser/$1.js" "$2" 3>&-
}
