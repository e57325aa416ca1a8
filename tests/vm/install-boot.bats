#!/usr/bin/env bats
# The main job from a prefix and from a clone. image-online.bats does it from the Debian package.
# shellcheck disable=SC2016 # Scripts for the guest.

# bats file_tags=slow

load ../support/box
load ../support/install

setup() {
	aibox shutdown --yes
	given_box_home "$BATS_TEST_TMPDIR/home"
	PATH=$HOME/.local/bin:$PATH
	cd "$HOME" || return
}

teardown() { remove_box_home; }

# does_the_main_job ROOT: the aibox on PATH has a running box, which that installation supervises.
does_the_main_job() {
	AIBOX_ROOT=$1
	contains "$(ps -ww -o args= -p "$(box_pid vm)")" "$1/services/host/vm"
	cd "$HOME/aibox-share" || return
	echo question >asked
	command aibox exec sh -c 'echo "$(cat asked) for $(id -un)" >answered'
	equals "$(<answered)" 'question for agent'
}

@test "after make install, aibox setup starts a box that works in the share" {
	make -s -C "$AIBOX_ROOT" install PREFIX="$HOME/.local"

	command aibox setup --yes --harness "$AIBOX_TEST_HARNESSES" 3>&-

	does_the_main_job "$HOME/.local/lib/aibox"
}

@test "in a clone from a git URL, ./setup.sh starts a box that works in the share" {
	given_clone

	./setup.sh --yes --harness "$AIBOX_TEST_HARNESSES" 3>&-

	does_the_main_job "$HOME/aibox"
}
