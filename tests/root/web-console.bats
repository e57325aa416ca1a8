#!/usr/bin/env bats
# The console with the real sudo and with other users, in a private /etc and network.
# The browser's scene is in tests/browser/console-stopped.js.

load ../support/common
load ../support/web

setup() {
	given_home
	cp -a /etc "$BATS_TEST_TMPDIR/etc"
	mkdir "$BATS_TEST_TMPDIR"/{run,log,mnt}
	chown "$AIBOX_TEST_USER" "$BATS_TEST_TMPDIR/mnt"
	unshare --mount --net bash -ec 'cd "$1"; ip link set lo up
		mount --bind etc /etc; mount --bind run /run; mount --bind log /var/log; mount --bind mnt /mnt
		echo "$AIBOX_TEST_USER ALL=(ALL) ALL" >/etc/sudoers.d/test
		echo "$AIBOX_TEST_USER:-made-up password" | chpasswd
		: | tee /etc/subuid >/etc/subgid
		touch ready; exec sleep 600' - "$BATS_TEST_TMPDIR" 3>&- &
	HOLDER=$!
	eventually 60 test -e "$BATS_TEST_TMPDIR/ready"
	chown "$AIBOX_TEST_USER" "$XDG_RUNTIME_DIR"
	as_user "$AIBOX_TEST_USER"
	printf '#!/bin/sh\necho "$1" >/mnt/opened\n' | install -m 755 /dev/stdin "$BATS_TEST_TMPDIR/mnt/browser"
	"${AS_USER[@]}" BROWSER=/mnt/browser "$AIBOX_ROOT/aibox" web >/dev/null 2>"$BATS_TEST_TMPDIR/log/console" 3>&- &
	WEB_PID=$!
	eventually 60 test -s "$BATS_TEST_TMPDIR/mnt/opened"
	OPENED=$(<"$BATS_TEST_TMPDIR/mnt/opened")
}

teardown() {
	kill -CONT "$WEB_PID" || true
	remove_console
	kill "$HOLDER"
	remove_home
}

as_user() {
	AS_USER=(nsenter --target "$HOLDER" --mount --net setpriv --reuid "$1" --regid "$(id -g "$1")" --init-groups
	env -i HOME=/mnt PATH="$PATH" XDG_RUNTIME_DIR="$XDG_RUNTIME_DIR")
}

@test "a setup step asks for the sudo password, and keeps it nowhere" {
	"${AS_USER[@]}" WEB_URL="$OPENED" WEB_PID="$WEB_PID" timeout 600 node "$AIBOX_ROOT/tests/browser/console-stopped.js" sudo 3>&-

	run grep -rsE 'made-up (password|mistake)|incorrect password' "$XDG_RUNTIME_DIR" "$BATS_TEST_TMPDIR"/{run,log,mnt}

	contains "$output" /jobs/1/output
	lacks "$output" made-up
	equals "$(<"$BATS_TEST_TMPDIR/etc/subuid")" "$AIBOX_TEST_USER:100000:65536"
}

@test "another user who reads the one-time code cannot use it up" {
	local login=(curl -s -d '' -H "Authorization: Bearer ${OPENED#*=}" "${OPENED%%#*}cgi-bin/api/login")

	as_user nobody
	contains "$("${AS_USER[@]}" "${login[@]}")" 'works only for the user'

	as_user "$AIBOX_TEST_USER"
	contains "$("${AS_USER[@]}" "${login[@]}")" '{"token":"'
}
