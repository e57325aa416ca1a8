#!/usr/bin/env bats
# exec, cp and the shell.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/box

setup() {
	given_box
}

teardown() {
	terminal_stop
}

@test "exec keeps argument boundaries, bytes, both streams and the status, in the current folder" {
	run -0 aibox exec printf '[%s]' 'a b' '' "it's" '$HOME' '*' $'new\nline' --help
	equals "$output" "[a b][][it's][\$HOME][*][new"$'\n'"line][--help]"
	head -c 1M /dev/urandom >"$BATS_TEST_TMPDIR/bytes"
	aibox exec cat <"$BATS_TEST_TMPDIR/bytes" >"$BATS_TEST_TMPDIR/back"
	cmp "$BATS_TEST_TMPDIR"/{bytes,back}
	run -7 --separate-stderr in_box 'pwd; echo err >&2; exit 7'
	equals "$output|$stderr" "$PROJECT|err"
	run -137 in_box 'kill -9 $$'
	equals "$output" ''
	run -255 in_box 'exit 255'
	equals "$output" ''
	cd /
	equals "$(aibox exec pwd)" "$SHARE"
}

@test "a signal to exec ends the command in the guest" {
	"$AIBOX_ROOT/aibox" exec sh -c 'touch started; exec sleep 4321' 3>&- &
	local client=$!
	eventually 30 test -e started
	kill "$client"
	wait "$client" || true
	run -1 aibox exec pgrep -xf 'sleep 4321'
}

@test "the user's ssh settings, agent and git variables have no effect, and the guest gets no agent" {
	mkdir -p "$HOME/.ssh"
	printf 'Host *\nProxyCommand false\nForwardAgent yes\nUser nobody\n' >"$HOME/.ssh/config"
	# A real agent, since ssh forwards none that it cannot reach.
	GIT_DIR=/nowhere LC_ALL=tr_TR.UTF-8 run -0 --separate-stderr ssh-agent "$AIBOX_ROOT/aibox" exec \
		bash -c 'echo "$USER ${SSH_AUTH_SOCK-none} ${GIT_DIR-none}"' 3>&-
	rm "$HOME/.ssh/config"
	equals "$output" 'agent none none'
}

@test "env sets a value, or passes the host's, without a restart" {
	aibox config add env "GREETING=it's \$here"
	aibox config add env PASSED
	PASSED='from the host' SECRET=kept aibox start
	run -0 in_box 'echo "$GREETING|$PASSED|${SECRET-}"'
	restore_box_settings
	equals "$output" "it's \$here|from the host|"
}

@test "cp carries a folder both ways, with its links as links" {
	cd "$BATS_TEST_TMPDIR"
	mkdir -p 'my tree/sub' back
	echo data >'my tree/sub/-file'
	ln -s /etc/passwd 'my tree/link'
	aibox cp 'my tree' box:/tmp
	aibox cp 'box:/tmp/my tree' back
	diff -r --no-dereference 'my tree' 'back/my tree'
	aibox cp 'box:/tmp/my tree/sub/-file' renamed
	equals "$(<renamed)" data
	run -1 aibox cp 'box:/tmp/my tree' back
	contains "$output" 'is there already'
	run -1 aibox cp box:/missing .
	contains "$output" 'cannot copy /missing'
}

@test "cp follows no link that the guest planted in the share" {
	mkdir "$BATS_TEST_TMPDIR/private"
	echo secret >"$BATS_TEST_TMPDIR/private/file"
	aibox exec ln -s "$BATS_TEST_TMPDIR/private" planted
	run -1 aibox cp planted/file box:/tmp/stolen
	run -1 aibox cp box:/etc/hostname planted/file
	equals "$(<"$BATS_TEST_TMPDIR/private/file")" secret
	aibox cp box:/etc/hostname plain
	equals "$(<plain)" default
}

@test "the shell has the right folder, size, UTF-8 and terminal, and its port goes with it" {
	terminal_start env TERM=no-such-terminal "$AIBOX_ROOT/aibox" 18080:8080
	terminal_shows 'agent@default'
	terminal resize-window -x 90 -y 20
	terminal_type 'echo "${PWD##*/} $TERM $(stty size) $(printf é | wc -m)" | tee page; python3 -m http.server -b ::1 8080'
	terminal_shows "${PROJECT##*/} xterm-256color 20 90 1"
	eventually 60 curl -sfo /dev/null http://127.0.0.1:18080/page

	run -1 aibox shutdown </dev/null
	contains "$output" 'a shell (process'
	terminal send-keys C-c
	terminal_shows 'exiting'
	terminal_type 'exit 3'
	terminal_shows 'ended with 3'
	run -7 curl -s http://127.0.0.1:18080/
}

@test "a second setup asks nothing and does nothing" {
	run -0 "$AIBOX_ROOT/setup.sh" </dev/null
	contains "${lines[0]}" "Box 'default' is running"
}
