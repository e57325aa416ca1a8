#!/usr/bin/env bats
# A Debian 12 image is built, exported, and booted elsewhere by an aibox from the Debian package.
# shellcheck disable=SC2016 # Scripts for the guest.

# bats file_tags=slow

load ../support/box
load ../support/certificate

setup() {
	aibox shutdown --yes
	given_box_home "$BATS_TEST_TMPDIR/maker"
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	remove_box_home
}

# in_image DISK: every byte of it, free blocks included, searched for the lines on stdin.
in_image() {
	qemu-img convert -f qcow2 -O raw "$1" disk.raw
	tar --sparse -cf - disk.raw | grep -acFf <(cat <&4) || true
} 4<&0

@test "a Debian 12 image holds nothing of its maker, and boots after an import from an installed package" {
	mkdir theirs ours
	make_certificate theirs maker.example.org
	make_certificate ours taker.example.org
	aibox config set --global distro debian-12
	aibox config add --global ca-certs "$PWD/theirs/ca.pem"
	aibox setup image --harness none
	read -r sum _ < <(aibox image export team.tar)
	tar -xf team.tar disk.qcow2
	equals "$({ sed -n 3p theirs/ca.pem && echo "$HOME"; } | in_image disk.qcow2)" 0
	grep -qaF VERSION_CODENAME=bookworm disk.raw
	equals "$(/usr/sbin/debugfs -R 'ls /etc/ssh' disk.raw 2>/dev/null | grep -o -e ssh_host_ -e sshd_config | sort -u)" sshd_config
	equals "$(/usr/sbin/debugfs -R 'cat /etc/machine-id' disk.raw 2>/dev/null)" ''
	rm -r disk.raw disk.qcow2 "$HOME"

	dpkg-deb --extract "$(make -s -C "$AIBOX_ROOT" deb DEB_DIR="$PWD")" package
	AIBOX_ROOT=$PWD/package/usr/lib/aibox HOME=$PWD/taker
	mkdir "$HOME"
	aibox config add --global ca-certs "$PWD/ours/ca.pem"
	aibox setup --yes --harness none --image team.tar --sha256 "$sum" 3>&-
	[[ ! -e $HOME/.local/state/aibox/image-build.log ]]
	cp ours/server.pem "$HOME/aibox-share/"
	equals "$(in_box 'source /etc/os-release; echo "$VERSION_ID" | tee made')" 12
	contains "$(in_box 'uname -r')" deb13
	in_box 'openssl verify server.pem'
	as_box_root 'apt-get update --error-on=any'

	qemu=$(box_pid qemu)
	aibox uninstall --yes
	run ! grep -qs qemu "/proc/$qemu/cmdline"
	equals "$(find "$HOME" ! -type d ! -name server.pem)" "$HOME/aibox-share/made"
}
