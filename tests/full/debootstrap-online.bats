#!/usr/bin/env bats
# A host with no mmdebstrap, as Fedora and Arch are.

load ../support/box

setup() {
	aibox shutdown --yes
	given_box_home "$BATS_TEST_TMPDIR/home"
	rm -r "$HOME/.local/share/aibox/images"
	mkdir "$BATS_TEST_TMPDIR/bin"
	ln -s /usr/bin/* "$BATS_TEST_TMPDIR/bin/"
	rm "$BATS_TEST_TMPDIR/bin/mmdebstrap"
	cd "$HOME" || return
}

teardown() {
	remove_box_home
}

@test "setup builds an image with debootstrap, and the box boots" {
	PATH=$BATS_TEST_TMPDIR/bin "$AIBOX_ROOT/setup.sh" --yes --harness none 3>&-
	grep -q 'Base system installed successfully' .local/state/aibox/image-build.log
	equals "$(in_box 'source /etc/os-release; echo "$VERSION_ID $(sudo id -u)"')" '13 0'
}
