#!/usr/bin/env bats
# What a box has of the user's setup after "aibox box reset".

# bats file_tags=slow

load ../support/box

setup() {
	aibox shutdown --yes
	mkdir "$BATS_TEST_TMPDIR/share"
	cd "$BATS_TEST_TMPDIR/share" || return
	aibox box create fresh --share "$PWD"
}

teardown() {
	aibox box remove fresh --yes
}

@test "after a reset the set-up script runs again and the dotfiles are back" {
	echo "echo ran >>'$PWD/runs'; touch ~/made" >"$HOME/furnish"
	echo mine >"$HOME/.furnished"
	aibox config add setup "$HOME/furnish"
	aibox config add dotfiles "$HOME/.furnished"
	aibox start
	in_box 'touch ~/by-hand'

	aibox box reset fresh --yes
	aibox start

	equals "$(xargs <runs)" 'ran ran'
	equals "$(in_box 'cd; cat .furnished; ls made by-hand 2>/dev/null || true' | xargs)" 'mine made'
}
