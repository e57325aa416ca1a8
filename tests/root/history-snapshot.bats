load ../support/common
load ../support/snapshot

setup() {
	given_home
}

teardown() {
	remove_stopped_box
}

# with_mounts FUNCTION: in a mount namespace of its own, so that its mounts end with it.
with_mounts() {
	unshare --mount bash -ec "$(declare -f aibox in_library given_box_config contains equals require_clean_end fail_with "$1")"'
		source "$AIBOX_ROOT/tests/support/snapshot.bash"; "$0"' "$1"
}

on_xfs() {
	truncate -s 400M "$HOME/../xfs"
	mkfs.xfs -q -m reflink=1 "$HOME/../xfs"
	mount -o loop "$HOME/../xfs" "$HOME"
	given_stopped_box
	head -c 50M /dev/urandom >big
	sync -f .
	local sum used
	sum=$(cksum big) used=$(df -m --output=used . | tail -n 1)
	aibox snapshot create one
	(($(df -m --output=used . | tail -n 1) - used < 10))
	echo changed | dd of=big conv=notrunc status=none
	aibox snapshot revert one --yes
	equals "$(cksum big)" "$sum"
}

@test "where the file system has reflinks, even the first checkpoint takes no space" {
	with_mounts on_xfs
}

with_inner_mount() {
	given_stopped_box
	mkdir inner
	mount -t tmpfs inner inner
	echo 1 | tee inner/{edited,deleted}
	local good
	good=$(fingerprint)
	aibox snapshot create one
	rm inner/deleted
	echo 2 >inner/edited
	aibox snapshot revert one --yes
	equals "$(fingerprint)" "$good"
}

@test "another file system inside the share is saved and reverted" {
	with_mounts with_inner_mount
}

@test "another user's private file is named as not covered, and survives a revert" {
	given_stopped_box
	aibox snapshot create one
	install -o 4242 -g 4242 -m 600 /dev/null theirs
	touch ours
	run -0 aibox snapshot create two
	contains "$output" $'devices:\n  theirs'
	aibox snapshot revert one --yes
	equals "$(ls)" theirs
}

@test "a share on a full disk of its own is left as it was" {
	with_mounts on_full_share
}

on_full_share() {
	SHARE=$HOME/share
	mkdir "$SHARE"
	mount -t tmpfs -o size=1M share "$SHARE"
	given_stopped_box
	head -c 700K /dev/urandom >old
	aibox snapshot create one
	rm old
	head -c 700K /dev/urandom >new
	local before status=0 output
	before=$(content)
	output=$(aibox snapshot revert one --yes 2>&1) || status=$?
	equals "$status" 1
	contains "$output" 'could not be copied there'
	equals "$(content)" "$before"
	rm new
	aibox snapshot revert one --yes
	equals "$(ls -A)" old
}
