#!/usr/bin/env bats
# What a real "systemd --user" may do, and how long it gets to stop, on a host with a private /etc.

load ../support/common

setup() {
	WORK=$(mktemp -d /var/tmp/aibox-manager.XXXXXX)
	chmod 755 "$WORK"
	install -d -o "$AIBOX_TEST_USER" "$WORK/home"
	install -d "$WORK/sbin"
	cp -a /etc "$WORK/etc"
}

teardown() { rm -rf -- "$WORK"; }

# login FUNCTION: runs it in a login session of its own.
login() {
	unshare --mount sh -ec 'mount --bind "$0/etc" /etc; mount --bind "$0/sbin" /usr/local/sbin; mount -t tmpfs test /var/log; exec "$@"' "$WORK" \
		"$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$WORK/home" env "WORK=$WORK" bash -ec \
		'bats_require_minimum_version() { :; }; source "$1/common.bash"; source "$1/doctor.bash"; cd; '"$(declare -f choose "$1"); $1" \
		bash "$AIBOX_ROOT/tests/support" 3>&-
}

choose() {
	in_library 'settings/read vm/accelerator' 'config_load; accelerator_choose "$1/kvm" "$1/cpuinfo"; echo "$ACCELERATOR $ACCELERATOR_NOTICE"' "$WORK"
}

joins_the_group() {
	local said
	contains "$(choose)" 'sudo usermod -aG testkvm'
	said=$(sed "s/^testkvm:.*/&$USER/" /etc/group)
	echo "$said" >/etc/group
	said=$(sg testkvm -c 'bash -e' <<<"$(declare -f in_library choose); test -w $WORK/kvm; choose")
	contains "$said" 'emulation Using emulation'
	contains "$said" 'user manager, which runs the box, started before you joined the group testkvm'
	contains "$said" "sudo systemctl restart user@$EUID"
}

has_kvm() {
	equals "$(choose)" 'kvm '
}

@test "KVM is tried where the box runs: a user manager from before the user joined its group gets emulation" {
	echo 'flags : fpu svm sse2' >"$WORK/cpuinfo"
	echo 'testkvm:x:54321:' >>"$WORK/etc/group"
	echo "testkvm:!::$AIBOX_TEST_USER" >>"$WORK/etc/gshadow"
	chown "$AIBOX_TEST_USER" "$WORK/etc/group"
	install -m 660 -g 54321 /dev/null "$WORK/kvm"
	login joins_the_group
	login has_kvm
}

# There is no system manager here, so systemd's own reading of the unit's files answers in its place.
given_hasty_host() {
	mkdir -p "$WORK/etc/systemd/system/user@.service.d"
	printf '[Service]\nTimeoutStopSec=5\n' >"$WORK/etc/systemd/system/user@.service.d/timeout.conf"
	cat >"$WORK/sbin/systemctl" <<-'END'
		#!/bin/sh
		case $1 in
		--user) exec /usr/bin/systemctl "$@" ;;
		show)
			/usr/lib/systemd/systemd --test --system "--unit=$4" 2>/dev/null |
				awk -v unit="$4:" '/ Unit / { ours = $NF == unit } ours && sub(/^[ \t]*TimeoutStopSec: /, "")'
			;;
		esac
	END
	chmod 755 "$WORK/sbin/systemctl"
	echo "$AIBOX_TEST_USER ALL=(ALL) NOPASSWD: ALL" >"$WORK/etc/sudoers.d/test"
}

raises_the_limit() {
	local said
	warned() { in_library vm/logout 'mkdir -p "$BOX_DATA/running"; : >"$BOX_DATA/running/$1"; logout_warn_after_kill' "$1" 2>&1; }
	equals "$(warned folders)" ''
	contains "$(warned qemu.pid)" 'did not finish shutting down last time'

	said=$(aibox setup logout 2>&1 </dev/null)
	contains "$said" 'TimeoutStopSec=120'
	examine 1 logout
	line_says logout failed 'killed after 5s' 'aibox setup logout'

	aibox setup logout --yes
	examine 0 logout
	line_says logout held 2min
	equals "$(warned qemu.pid)" ''
	contains "$(aibox uninstall --yes 2>&1)" "sudo rm /etc/systemd/system/user@$EUID.service.d/"
}

@test "5 s to stop at logout is reported, and raised only with consent" {
	given_hasty_host
	login raises_the_limit
}
