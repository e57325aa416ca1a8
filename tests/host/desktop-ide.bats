#!/usr/bin/env bats
# The IDE bridge's helper between a mock IDE and a client. tests/unit/ide has the paths and messages at length.

load ../support/common
load ../support/ide

setup() {
	given_home
	SHARE=$HOME/share SOCKET=$XDG_RUNTIME_DIR/ide.sock LOG=$HOME/log
	mkdir -p "$SHARE"/{app,site} "$HOME/.claude/ide"
	echo private >"$HOME/private"
	ln -s "$HOME/private" "$SHARE/way-out"
	printf '%s\0' .env secrets >"$HOME/hidden"
	start "$AIBOX_ROOT/build/bin/aibox-ide" "$SOCKET" "$HOME/.claude/ide" "$SHARE" "$SHARE" "$HOME/hidden" 2>"$LOG"
	BRIDGE=$!
	eventually 60 test -S "$SOCKET"
}

teardown() {
	end_started
	remove_home
}

logged() {
	eventually 60 grep -qF -- "$1" "$LOG"
}

@test "selections, diffs and diagnostics pass for the share alone, and the token stays on the host" {
	given_ide editor "$HOME"
	given_client "$SOCKET"
	ide_got ide_connected
	ide_selects "$HOME/private" 'private words'
	ide_selects "$SHARE/way-out" 'private words'
	ide_notifies log_event '{"text":"private words"}'
	ide_selects "$SHARE/app/a.c" 'shared words'
	heard 'shared words'

	ide_finds "file://$HOME/private" 'private words' "file://$SHARE/way-out" 'private words' "file://$SHARE/a%20b.c" 'shared fault'
	call getDiagnostics '{}'
	equals "$(jq -c '.result.content[0].text | fromjson | map([.uri, .diagnostics[].message])' <<<"$ANSWER")" \
		"[[\"file://$SHARE/a b.c\",\"shared fault\"]]"

	ask tools/call "$(diff_of "$SHARE/way-out")"
	contains "$ANSWER" 'not a plain path to a file in the share'
	call executeCode '{"code":"print(1)"}'
	contains "$ANSWER" 'only selections, diffs and diagnostics pass'
	ask tools/call "$(diff_of "$SHARE/app/new.c")"
	equals "$(jq -c '[.result.content[].text]' <<<"$ANSWER")" '["FILE_SAVED","proposalAdded in the IDE.\n"]'

	equals "$(jq -r '.params.name // .method' "$IDE/received" | xargs)" \
		'initialize notifications/initialized ide_connected getDiagnostics openDiff'
	lacks "$(<"$HEARD")" private
	contains "$(<"$IDE/headers")" "$IDE_TOKEN"
	lacks "$(cat "$HEARD" "$LOG")" "$IDE_TOKEN"
	logged "refused to the box: openDiff for $SHARE/way-out"
	logged 'refused to the box: executeCode'
	logged "kept from the box: selection_changed in $HOME/private"
	logged 'kept from the box: diagnostics for 2 file(s) outside the share'
}

@test "nothing of a hidden file passes, by its name or through a link" {
	local path
	mkdir "$SHARE/Secrets"
	ln -s .env "$SHARE/app/link"
	given_ide editor "$SHARE"
	given_client "$SOCKET"
	ide_got ide_connected
	for path in app/.env app/.ENV app/link Secrets/key 'app/ENV~1'; do
		ide_selects "$SHARE/$path" 'private words'
		ide_finds "file://$SHARE/$path" 'private words'
		call getDiagnostics '{}'
		ask tools/call "$(diff_of "$SHARE/$path")"
		contains "$ANSWER" 'not a plain path to a file in the share'
	done
	ide_selects "$SHARE/app/.envrc" 'shared words'
	heard 'shared words'
	lacks "$(<"$HEARD")" private
}

@test "one connection follows an IDE that starts, is killed and starts again" {
	given_client "$SOCKET"
	call getDiagnostics '{}'
	contains "$ANSWER" 'no IDE on the host has this project open'

	given_ide first "$SHARE"
	ide_got ide_connected
	: >"$IDE/openDiff"
	request tools/call "$(diff_of "$SHARE/a.c")"
	ide_got openDiff
	kill -KILL "$IDE_PID"
	await_answer
	contains "$ANSWER" 'the IDE has gone'

	given_ide second "$SHARE"
	ide_got ide_connected
	ask tools/call "$(diff_of "$SHARE/a.c")"
	contains "$ANSWER" FILE_SAVED
	kill "$CLIENT_PID"
	ide_got close_tab
}

@test "an IDE that drops the bridge is tried again after longer and longer pauses" {
	given_ide editor "$SHARE"
	given_client "$SOCKET"
	ide_got ide_connected
	: >"$IDE/received"
	echo drop >"$IDE/send"
	logged 'next try there in 2 s'
	ide_got '"initialize"'
	echo drop >"$IDE/send"
	logged 'next try there in 4 s'
}

@test "a session gets the window nearest to its folder, and none that has another project" {
	given_ide site "$SHARE/site" "$SHARE-other"
	given_client "$SOCKET" "$SHARE/app"
	logged "waiting for an IDE that has $SHARE/app open"
	given_ide home "$HOME"
	ide_got ide_connected

	ln -s share/app "$HOME/by-link"
	given_ide app "$HOME/by-link"
	ide_got ide_connected
	ide_selects "$HOME/by-link/a.c" words
	heard "\"filePath\":\"$SHARE/app/a.c\""
	call getDiagnostics "{\"uri\":\"file://$SHARE/app/a.c\"}"
	ide_got "file://$HOME/by-link/a.c"
	[[ ! -s $BATS_TEST_TMPDIR/site/received ]]
}

@test "a lock that is a link, is left by a dead process or has a wrong token leads nowhere" {
	given_ide editor "$SHARE"
	mv "$IDE_LOCK" "$HOME/good"
	ln -s "$HOME/good" "$IDE_LOCK"
	given_client "$SOCKET"
	rm "$IDE_LOCK"
	jq '.pid = 4194305' "$HOME/good" >"$IDE_LOCK"
	given_client "$SOCKET"
	jq '.authToken = "wrong"' "$HOME/good" >"$IDE_LOCK"
	logged 'refuses the token in its lock file'
	[[ ! -e $IDE/headers ]]

	mv "$HOME/good" "$IDE_LOCK"
	ide_got ide_connected
}

@test "a large diff passes whole, and what is over a limit ends only its own connection" {
	given_ide editor "$SHARE"
	given_client "$SOCKET"
	ide_got ide_connected
	ask tools/call "$(diff_of "$SHARE/a.c" "$(printf '%0200000d\t%d' 0 1)")"
	equals "$(jq '.result.content[1].text | length' <<<"$ANSWER")" $((200001 + 18))

	local first=$HEARD
	given_client "$SOCKET"
	head -c $((16 * 1024 * 1024 + 1)) /dev/zero | tr '\0' x | cat - <(echo) >"$HEARD.send"
	heard '"closed"'
	logged 'a message over the limit of 16 MiB'
	run -0 curl -sS --unix-socket "$SOCKET" http://localhost/
	equals "$output" 'aibox: the IDE bridge speaks only WebSocket'
	HEARD=$first
	ask ping '{}'
	contains "$ANSWER" '"result":{}'
}

@test "the 17th connection is refused until one ends" {
	# A connection that says nothing would be closed after a while.
	printf '%s\r\n' 'GET / HTTP/1.1' 'Host: box' 'Upgrade: websocket' 'Sec-WebSocket-Version: 13' 'Sec-WebSocket-Key: a2V5' '' >greeting
	for _ in {1..16}; do start socat "UNIX:$SOCKET" 'OPEN:greeting,rdonly,ignoreeof!!OPEN:welcomes,wronly,creat,append'; done
	all_are_welcome() { [[ $(grep -sc ' 101 ' welcomes) == 16 ]]; }
	eventually 60 all_are_welcome
	contains "$(socat -u "UNIX:$SOCKET" -)" 'at its limit of 16 IDE connections'
	kill "$!"
	eventually 60 bash -c 'curl -s --unix-socket "$1" http://localhost/ | grep -q "only WebSocket"' bash "$SOCKET"
}

@test "a guest can neither forge lines in the log nor flood it" {
	given_client "$SOCKET"
	call 'a\nb\u001b[2J' '{}'
	logged 'refused to the box: a\x0ab\x1b[2J: '
	say "$(printf '{"jsonrpc":"2.0","method":"flood-%d"}\n' {1..1000})"
	ask ping '{}'
	logged 'too many lines'
	(($(wc -l <"$LOG") <= 202))
}

@test "each process of the bridge is confined" {
	given_ide editor "$SHARE"
	given_client "$SOCKET"
	local pid pids
	mapfile -t pids < <(pgrep -P "$BRIDGE")
	equals "${#pids[@]}" 2
	for pid in "$BRIDGE" "${pids[@]}"; do
		equals "$(grep -E '^(NoNewPrivs|Seccomp):' "/proc/$pid/status" | xargs)" 'NoNewPrivs: 1 Seccomp: 2'
	done
}

@test "the bridge may read only the lock folder that it started with, and ends when that is replaced" {
	given_client "$SOCKET"
	mv "$HOME/.claude/ide" "$HOME/old"
	mkdir "$HOME/.claude/ide"
	logged 'was replaced, so the bridge starts again'
	heard '"closed"'
}
