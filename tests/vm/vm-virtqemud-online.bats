#!/usr/bin/env bats
# A host with libvirt's modular daemon and no libvirtd, as Fedora is.

# bats file_tags=slow

load ../support/box

setup() {
	local built
	built=${AIBOX_TEST_IMAGES%/aibox-test/*}/aibox-test/virtqemud-$(virsh --version)
	[[ -x $built ]] || "$AIBOX_ROOT/tests/support/build-virtqemud" "$built"
	aibox shutdown --yes
	given_box_home "$BATS_TEST_TMPDIR/home"
	cd "$HOME" || return
	mkdir sbin
	find /usr/sbin/ -mindepth 1 -maxdepth 1 -readable ! -name libvirtd -exec cp -a -t sbin {} +
	cp "$built" sbin/virtqemud
}

teardown() {
	remove_box_home
}

life_of_a_box() {
	aibox setup --yes --harness none --share work
	aibox exec sh -c 'echo before >~/note'
	aibox snapshot create live
	aibox exec sh -c 'echo after >~/note'
	aibox snapshot revert live --yes
	aibox doctor packages processes
	echo "daemon: $(ps -o comm= -p "$(<"$(in_library '' 'echo "$BOX_RUN"')/v/libvirt/virtqemud.pid")"), note: $(aibox exec sh -c 'cat ~/note')"
	aibox shutdown --yes
}

@test "with virtqemud alone a box is set up, saved while it runs, reverted and shut down" {
	export -f aibox in_library life_of_a_box
	run -0 unshare --map-root-user --mount bash -ec 'mount --bind sbin /usr/sbin
		exec unshare --map-user="$0" --map-group="$1" bash -ec life_of_a_box' "$EUID" "$(id -g)" 3>&-
	contains "$output" 'daemon: virtqemud, note: before'
	equals "$(aibox status --json | jq -r .state)" stopped
}
