#!/usr/bin/env bats
# The very edge of the limit on a push, in a copy of aibox with a lower one. git-evasion.bats has its true size.

load ../support/git-gate

@test "a push of exactly the limit arrives, and one byte more is refused" {
	local bytes
	mkdir "$HOME/copy"
	cp -R "$AIBOX_ROOT"/{aibox,lib,services} "$HOME/copy/"
	ln -s "$AIBOX_ROOT/build" "$HOME/copy/build"
	AIBOX_ROOT=$HOME/copy
	given_gate 'push: [main]'
	commit_file numbers "$(seq 20000)"
	bytes=$(git pack-objects -q --revs --thin --delta-base-offset --stdout <<<$'HEAD\n^HEAD~' | wc -c)

	echo "GATE_PUSH_BYTES=$((bytes - 1))" >>"$AIBOX_ROOT/lib/git/receive.sh"
	refused 'exceeds maximum allowed size' main
	echo "GATE_PUSH_BYTES=$bytes" >>"$AIBOX_ROOT/lib/git/receive.sh"
	pushed main
}
