#!/usr/bin/env bats
# A host with no mmdebstrap, as Fedora and Arch are.

# bats file_tags=slow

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
	# Only code that is loaded as a library can be given another PATH.
	in_library '' 'PATH=$1:/usr/sbin; dispatch setup --yes --harness none' "$BATS_TEST_TMPDIR/bin" 3>&-
	grep -q 'Base system installed successfully' .local/state/aibox/image-build.log
	equals "$(in_box 'source /etc/os-release; echo "$VERSION_ID $(sudo id -u)"')" '13 0'
}
