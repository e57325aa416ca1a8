#!/usr/bin/env bats
# aibox updating its own checkout. The checkout has the real scripts, and a Makefile that is quick.

load ../support/common

setup() {
	given_home
	git config --global user.name Tester
	git config --global user.email tester@example.org
	git init -q -b main upstream
	cp -R "$AIBOX_ROOT"/{aibox,lib,services,.gitignore} upstream/
	printf 'all: build/made\nbuild/made: source\n\t! grep broken source\n\tcp source $@\n' >upstream/Makefile
	publish one
	git clone -q upstream 'my checkout'
	mkdir 'my checkout/build'
	ln -s "$AIBOX_ROOT/build/bin" 'my checkout/build/bin'
	make -s -C 'my checkout'
	AIBOX_ROOT="$HOME/my checkout"
	FIRST=$(head_of upstream)
}

teardown() {
	remove_home
}

publish() {
	echo "$1" >upstream/source
	git -C upstream add -A
	git -C upstream commit -qm "$1"
}

head_of() {
	git -C "$1" rev-parse --short HEAD
}

scripts_state() {
	aibox check-updates --json | jq -r '.[] | select(.target == "scripts") | "\(.installed) \(.available) \(.state)"'
}

@test "a new commit is found, fast-forwarded to and built" {
	equals "$(scripts_state)" "$FIRST $FIRST current"
	publish two
	second=$(head_of upstream)
	equals "$(scripts_state)" "$FIRST $second outdated"
	equals "$(head_of "$AIBOX_ROOT")" "$FIRST"
	touch "$AIBOX_ROOT/untracked"

	run -0 --separate-stderr aibox update scripts
	equals "$output" "scripts: $FIRST -> $second"
	equals "$(<"$AIBOX_ROOT/build/made")" two
	run -0 --separate-stderr aibox update scripts
	equals "$output" "scripts: $second is the newest"
}

@test "version 0.1.0 updates itself to this one, though its libraries have moved" {
	local released
	released=$(sed -n 's/^RELEASED_COMMIT=//p' "$BATS_TEST_DIRNAME/../support/prepare.bash")
	git -C upstream rm -rq aibox lib services
	git config --global safe.directory '*'
	git -C "$BATS_TEST_DIRNAME/../.." archive "$released" aibox lib services | tar -x -C upstream
	publish released
	git -C "$AIBOX_ROOT" pull -q
	git -C upstream revert --no-edit HEAD
	publish present

	run -0 aibox update scripts

	contains "$output" 'Restart each box that is running'
	equals "$(head_of "$AIBOX_ROOT") $(<"$AIBOX_ROOT/build/made")" "$(head_of upstream) present"
}

@test "a checkout with changes, or with commits of its own, is refused as it is" {
	publish two
	echo '# mine' >>"$AIBOX_ROOT/Makefile"
	run -1 aibox update scripts
	contains "$output" 'has changes that are not committed'
	contains "$output" 'scripts: failed'
	equals "$(head_of "$AIBOX_ROOT") $(tail -n 1 "$AIBOX_ROOT/Makefile")" "$FIRST # mine"

	git -C "$AIBOX_ROOT" commit -qam mine
	mine=$(head_of "$AIBOX_ROOT")
	run -1 aibox update scripts
	contains "$output" 'cannot be fast-forwarded'
	equals "$(head_of "$AIBOX_ROOT")" "$mine"
}

@test "a version that does not build is taken back" {
	publish broken
	run -1 aibox update scripts
	contains "$output" "aibox is back on $FIRST"
	equals "$(head_of "$AIBOX_ROOT") $(<"$AIBOX_ROOT/build/made")" "$FIRST one"
}

@test "with no upstream to ask, the answer is unknown" {
	mv upstream gone
	equals "$(scripts_state)" "$FIRST null unknown"
	run -1 aibox update scripts
	contains "$output" 'git fetch failed'

	rm -rf "$AIBOX_ROOT/.git"
	run -0 aibox check-updates
	contains "$output" 'is not a git checkout'
}

@test "the user's way of reaching the remote is kept, and a hook's own repository is not taken for ours" {
	printf '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n' >my-ssh
	chmod +x my-ssh
	git -C "$AIBOX_ROOT" remote set-url origin "localhost:$HOME/upstream"
	publish two
	git init -q other

	GIT_SSH_COMMAND=$HOME/my-ssh GIT_SSH_VARIANT=simple GIT_DIR=$HOME/other/.git run -0 aibox update scripts

	equals "$(head_of "$AIBOX_ROOT")" "$(head_of upstream)"
}
