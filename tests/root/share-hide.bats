#!/usr/bin/env bats
# Hidden names on real file systems that ignore case. Mounting one takes root.

load ../support/common
load ../support/share-daemon

setup() {
	given_home
	SHARE=$HOME/share
	mkdir "$SHARE"
	truncate -s 64M disk
	given_box_config default "share: $SHARE" 'hide: [.env, "*.secret"]'
}

teardown() {
	end_served_share
	cd / && umount "$SHARE"
	[[ -z ${LOOP-} ]] || losetup -d "$LOOP"
	remove_home
}

# is_hidden_as NAME...: each opens the secret on the host, and none in the guest.
is_hidden_as() {
	local name
	for name; do
		equals "$(<"$SHARE/$name")" sesame || return
		equals "$name $(guest_tries read "$name")" "$name ENOENT" || return
		equals "$name $(guest_tries create "$name" stolen)" "$name EPERM" || return
	done
}

@test "on exFAT no other case of a hidden name opens it" {
	mkfs.exfat disk >/dev/null
	LOOP=$(losetup --find --show disk)
	mount.exfat-fuse "$LOOP" "$SHARE" >/dev/null 3>&-
	echo sesame | tee "$SHARE/.env" >"$SHARE/Deploy.SECRET"
	echo plain >"$SHARE/file"
	given_served_share
	is_hidden_as .env .ENV .Env deploy.secret
	equals "$(guest_tries read FILE)" 'ok plain'
	equals "$(guest_tries list .)" 'ok file'
}

@test "on NTFS its short name does not open it either" {
	mkntfs --fast --force --quiet disk 2>/dev/null
	ntfs-3g disk "$SHARE" 3>&-
	echo sesame >"$SHARE/deploy.secret"
	python3 -c 'import os, sys; os.setxattr(sys.argv[1], "system.ntfs_dos_name", b"DEPLOY~1.SEC")' "$SHARE/deploy.secret"
	echo plain >"$SHARE/notes~1"
	given_served_share
	is_hidden_as 'DEPLOY~1.SEC'
	equals "$(guest_tries read 'notes~1')" 'ok plain'
}
