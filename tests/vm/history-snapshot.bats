#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr.
# Snapshots and undo of a running box.

load ../support/box
load ../support/snapshot
load ../support/interrupt

setup() {
	given_box
	export BOX_DATA=$HOME/.local/share/aibox/boxes/default
}

teardown() {
	local names
	read -ra names < <(snapshot_names)
	((${#names[@]} == 0)) || aibox snapshot delete "${names[@]}" --yes
}

box_virsh() {
	in_library vm/libvirt 'virt_domain "$@"' "$@"
}

box_is_running() {
	[[ $(box_virsh domstate) == running ]]
}

qemu_can_write_layers() {
	local layer root
	root=/proc/$(box_pid qemu)/root
	for layer in "$BOX_DATA"/layers/*; do
		[[ ! -w $root$layer ]] || echo "$layer"
	done
}

guest_can_write() {
	timeout 20 "$AIBOX_ROOT/aibox" exec sudo touch /etc/thawed
}

@test "a guest that keeps writing cannot race a snapshot, and is frozen, thawed and never restarted" {
	qemu=$(box_pid qemu)
	# Whenever the guest is stopped, 'a' is the same as 'z' or one ahead.
	in_box 'for ((n = 1; n < 100000; n++)); do [[ ! -e stop ]] || break; echo $n >.n; mv .n a; echo $n >.n; mv .n z; done' 3>&- &
	writer=$!
	head -c 30M /dev/urandom >m
	eventually 30 test -e z
	aibox snapshot create busy
	touch stop
	wait "$writer"

	tree=$(in_library history/snapshot 'snapshot_tree tree busy "$1"; echo "$tree"' "$SHARE")/${PROJECT##*/}
	ahead=$(($(<"$tree/a") - $(<"$tree/z")))
	((ahead == 0 || ahead == 1))
	equals "$(aibox snapshot list --json | jq '.[0].disk.clean')" true
	guest_can_write
	equals "$(box_pid qemu)" "$qemu"
	rm m
}

@test "a guest that will not freeze does not block a snapshot" {
	as_box_root 'mount --bind /bin/false /usr/sbin/fsfreeze'
	run -0 aibox snapshot create unfrozen
	as_box_root 'umount /usr/sbin/fsfreeze'
	contains "$output" 'did not freeze'
	equals "$(aibox snapshot list --json | jq '.[0].disk.clean')" false
}

@test "a snapshot killed while the guest is frozen and paused leaves it running, and the next one repairs" {
	KILL_AT=virsh killed_at_step 2 snapshot create killed
	eventually 20 box_is_running
	guest_can_write
	aibox snapshot create next
	equals "$(snapshot_names)" next
	contains "$(box_virsh domblklist)" "$(active_layer)"
	equals "$(qemu_can_write_layers)" "$(active_layer)"
}

@test "deleting a snapshot merges layers under the running guest" {
	for name in one two three; do
		as_box_root 'echo "$1" >"/etc/$1"' "$name"
		aibox snapshot create "$name"
	done
	aibox snapshot delete one two --yes
	equals "$(layer_count)" 2
	equals "$(qemu_can_write_layers)" "$(active_layer)"
	equals "$(as_box_root 'echo 3 >/proc/sys/vm/drop_caches; cat /etc/{one,two,three}' | xargs)" 'one two three'
}

@test "undo takes back what the guest did in one repository, and the guest sees it" {
	given_repository app
	given_repository other
	agent_run app '"$AIBOX_ROOT/aibox" exec sh -c "echo agent >a.txt; git commit -qam agent; rm b.txt"; echo host >../other/a.txt'
	cd app
	aibox undo --yes
	equals "$(git log --format=%s && git status --short && cat ../other/a.txt)" $'first\nhost'
	eventually 10 in_box '[[ $(cat a.txt b.txt | xargs) == "a b" ]]'
}

@test "one revert brings back a deleted share and a wrecked /usr, and keeps the conversations" {
	# Other tests leave these in the share, and a snapshot skips them.
	find "$SHARE" -name node_modules -prune -exec rm -r {} +
	given_repository app
	in_box 'mkdir -p ~/.claude && echo before >~/.claude/conversation'
	usr=$(in_box 'cat /usr/bin/{git,perl} | cksum')
	good=$(fingerprint)
	aibox snapshot create good
	cd "$HOME"
	in_box 'echo after >~/.claude/conversation; find "$1" -mindepth 1 -delete || true; echo junk >"$1/junk"' "$SHARE"
	as_box_root 'rm -r /usr/bin/git /usr/share/perl; echo broken >/usr/bin/perl'

	saved=$(aibox snapshot revert good --yes --json | jq -r .saved_as)
	equals "$(fingerprint)" "$good"
	equals "$(in_box 'cat /usr/bin/{git,perl} | cksum')" "$usr"
	equals "$(in_box 'cat ~/.claude/conversation; rm ~/.claude/conversation')" after
	aibox snapshot revert "$saved" --share-only --dry-run | grep -x '  restore   junk'
}
