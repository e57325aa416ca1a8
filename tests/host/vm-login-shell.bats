#!/usr/bin/env bats
# The guest's login shell and account are the user's to change. A real sshd, with no VM.

load ../support/link

setup() {
	given_host
	given_linked_box default
	: >"$BOX_RUN/mounts"
}

teardown() { remove_host; }

# given_account PASSWORD SHELL: sshd reads it at the next link.
given_account() {
	guest "echo 'agent:$1:1000:1000::/home/agent:$2' >/etc/passwd"
	aibox tunnel restart
}

@test "exec and cp work whatever the login shell is: another language, one that runs nothing, or none" {
	local shell
	echo bytes >file
	for shell in /usr/bin/python3 /usr/bin/true /usr/sbin/nologin /usr/bin/removed; do
		given_account x "$shell"
		run -7 aibox exec sh -c 'echo "$1"; exit 7' sh "it's $shell"
		equals "$output" "it's $shell"
		aibox cp box:/etc/passwd copy
		contains "$(<copy)" "$shell"
	done
}

@test "a shell is the login shell, or bash where that cannot be used" {
	given_account x /usr/bin/dash
	run -0 aibox shell <<<'echo "$0 $SHELL"'
	equals "${lines[0]}" '-/usr/bin/dash /usr/bin/dash'
	given_account x /usr/sbin/nologin
	run -0 aibox shell <<<'echo "$0 $SHELL"'
	equals "${lines[0]}" '-/bin/bash /bin/bash'
}

@test "a .bashrc that ends the shell, and a locked password, do not keep a command from running" {
	echo 'echo welcome; exit 0' >"$BATS_TEST_TMPDIR/default-home/.bashrc"
	given_account '!locked' /bin/bash
	run -3 aibox exec sh -c 'echo ran; exit 3'
	equals "$output" ran
	run -127 aibox exec no-such-program
	contains "$output" 'no-such-program: not found'
}
