#!/usr/bin/env bats
# Setup's one use of sudo, with the real sudo, a private /etc and a user who has no ID range.

load ../support/common
load ../support/terminal

setup() {
	given_home
	cp -a /etc "$BATS_TEST_TMPDIR/etc"
	cat >"$BATS_TEST_TMPDIR/as-user" <<-'END'
		#!/bin/bash -e
		mount --bind "${0%/*}/etc" /etc
		mount -t tmpfs test /run
		mount -t tmpfs test /var/log
		mount -t tmpfs test /mnt
		if [[ ! -e /etc/sudoers.d/test ]]; then
			echo "$AIBOX_TEST_USER ALL=(ALL) ALL" >/etc/sudoers.d/test
			echo "$AIBOX_TEST_USER:made-up password" | chpasswd
			: | tee /etc/subuid >/etc/subgid
		fi
		cd /
		exec setpriv --reuid "$AIBOX_TEST_USER" --regid "$AIBOX_TEST_USER" --init-groups env -u XDG_RUNTIME_DIR HOME=/mnt bash -c "$1"
	END
	chmod +x "$BATS_TEST_TMPDIR/as-user"
	AS_USER=(unshare --mount --net "$BATS_TEST_TMPDIR/as-user")
}

teardown() {
	terminal_stop
	remove_home
}

@test "setup shows what it will run, sudo asks for itself, and is not left authorised" {
	terminal_start "${AS_USER[@]}" '"$AIBOX_ROOT/setup.sh" packages && sudo -n true'
	terminal_shows 'usermod --add-subuids 100000-165535'
	terminal_shows 'Go ahead?'
	terminal_type y
	terminal_shows 'password for'
	terminal_type 'made-up password'
	terminal_shows 'a password is required'
	equals "$(<"$BATS_TEST_TMPDIR/etc/subuid")" "$AIBOX_TEST_USER:100000:65536"
}

@test "without consent, or with the wrong password, nothing runs" {
	run -1 "${AS_USER[@]}" '"$AIBOX_ROOT/setup.sh" packages' </dev/null
	contains "$output" 'run this as root'
	run -1 "${AS_USER[@]}" '"$AIBOX_ROOT/setup.sh" packages --yes --sudo-stdin' <<<wrong
	contains "$output" 'incorrect password'
	[[ ! -s $BATS_TEST_TMPDIR/etc/subuid ]]
	"${AS_USER[@]}" '"$AIBOX_ROOT/setup.sh" packages --yes --sudo-stdin' <<<'made-up password'
	[[ -s $BATS_TEST_TMPDIR/etc/subuid ]]
}

@test "a password on standard input serves each use of sudo" {
	local twice='source "$AIBOX_ROOT/tests/support/common.bash" 2>/dev/null
		in_library install/as-root "options_add --sudo-stdin true; root_run First \"touch /etc/first\"; root_run Second \"touch /etc/second\""'
	"${AS_USER[@]}" "$twice" <<<'made-up password'
	[[ -e $BATS_TEST_TMPDIR/etc/first && -e $BATS_TEST_TMPDIR/etc/second ]]
}

@test "a host that has an image, or imports one, needs no ID range until it builds one" {
	local packages_state='"$AIBOX_ROOT/aibox" setup --status | grep ^packages'
	local with_image='source "$AIBOX_ROOT/tests/support/image.bash" 2>/dev/null; given_empty_image'
	contains "$("${AS_USER[@]}" "$packages_state")" todo
	run -1 "${AS_USER[@]}" '"$AIBOX_ROOT/setup.sh" --image /etc/passwd --sha256 "$(printf %064d 0)"' </dev/null
	contains "$output" 'Import the base image'

	contains "$("${AS_USER[@]}" "$with_image; $packages_state")" 'done'
	run -1 "${AS_USER[@]}" "$with_image"'; "$AIBOX_ROOT/setup.sh" image --rebuild' </dev/null
	contains "$output" 'a range in /etc/subuid'
	run -1 "${AS_USER[@]}" "$with_image"'; "$AIBOX_ROOT/setup.sh" packages' </dev/null
	contains "$output" 'usermod --add-subuids'
}
