#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr.
# The wrapper that runs programs on a share.

load ../support/common

setup() {
	given_home
	mkdir share
	echo inside >share/file
	echo private >outside
	ln -s "$HOME/outside" share/link
}

teardown() {
	remove_home
}

confined() {
	in_library base/confined 'confined "$@"' "$@"
}

@test "a confined program reads its folder, and a link out of it leads nowhere" {
	run -1 --separate-stderr confined --read "$HOME/share" "$HOME/share" --chdir "$HOME/share" -- cat file link
	equals "$output" inside
	equals "$stderr" 'cat: link: No such file or directory'
}

@test "only --write can be written, even with --any-mode" {
	run -1 confined --any-mode --read "$HOME/share" /share -- touch /share/new
	contains "$output" 'Read-only file system'
	confined --write "$HOME/share" /share -- touch /share/new
	[[ -f share/new ]]
}

@test "--any-mode opens a file of mode 000" {
	chmod 000 share/file
	run -1 confined --read "$HOME/share" /share -- cat /share/file
	run -0 confined --any-mode --read "$HOME/share" /share -- cat /share/file
	equals "$output" inside
}

@test "a confined program has its own network and environment" {
	SECRET=kept run -0 confined --env GIVEN yes -- sh -c 'echo "${SECRET-unset} $GIVEN"; readlink /proc/self/ns/net'
	equals "${lines[0]}" 'unset yes'
	[[ ${lines[1]} == net:* && ${lines[1]} != "$(readlink /proc/self/ns/net)" ]]
}

@test "--seconds ends a program that waits for ever" {
	mkfifo share/pipe
	run -124 confined --seconds 0.2 --read "$HOME/share" /share -- cat /share/pipe
}
