#!/usr/bin/env bats
# What earlier releases stored must still open. Each tests/formats/*.tar.gz is a home that one of them left.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/common
load ../support/snapshot
load ../support/formats

setup() { given_home; }
teardown() { remove_home; }

aibox() {
	at_formats_home "$HOME" "$AIBOX_ROOT/aibox" "$@"
}

# shows EXPECTED FILTER COMMAND...
shows() {
	equals "$(aibox "${@:3}" --json | jq -rc "$2")" "$1"
}

# in_each_home FUNCTION
in_each_home() {
	local archive
	for archive in "$AIBOX_ROOT"/tests/formats/*.tar.gz; do
		HOME=$BATS_TEST_TMPDIR/${archive##*/}
		BOX_DATA=$HOME/.local/share/aibox/boxes/default
		mkdir "$HOME"
		cd "$HOME" || return
		tar -xpf "$archive"
		"$1"
	done
}

settings_and_secrets() {
	shows '[536870912,"agent/*"]' '[.memory, .git[0].push[0]]' config show
	aibox net check allowed.example.org
	contains "$(aibox net list --json)" mirror.example.org
	run -1 aibox net check other.example.org
	contains "$(aibox net log --blocked)" other.example.org:443
	equals "$(aibox service password opencode)" "$(<password)"
	contains "$(aibox key list | grep openai)" command
	contains "$(aibox key list | grep anthropic)" saved
	equals "$("$AIBOX_ROOT/build/bin/aibox-broker" between "$BOX_DATA/usage" 0 0)" "$(<tokens)"
}

images_and_kernels() {
	shows '[true,["default"]]' '.[] | [.imported, .boxes]' image list
	equals "$(in_library install/updates 'updates_kernel; image_stage_boot_files "$BOX_DATA/kernel.next" boot; echo "$KERNEL_INSTALLED $KERNEL_WAITING"')" '6.12-1 6.13-1'
	rm -r .local/share/aibox/images
	aibox image import image.tar --sha256 "$(<image.sum)"
}

history_and_guard() {
	shows app/.envrc '.risky[].path | sub(".*/share/"; "")' review --risky
	aibox undo 1 --yes
	equals "$(<share/app/a.txt)" a
	disk_holds 2
	aibox snapshot revert first --yes
	disk_holds 1
	[[ ! -e share/app/.envrc ]]
}

tasks_and_pushes() {
	branch=$(aibox tasks fetch "$(aibox tasks list --json | jq -r '.[0].id')")
	equals "$(git -C share/app show "$branch:by-task")" 'done'
	shows held '.[-1].decision' git log
	id=$(aibox git pending --json | jq -r '.[0].id')
	contains "$(aibox git pending "$id")" 'Write pushed'
	aibox git reject "$id"
}

@test "settings, timed rules, the network log, passwords, keys and the ledger open" {
	in_each_home settings_and_secrets
}

@test "an image, a fetched kernel and an exported image open" {
	in_each_home images_and_kernels
}

@test "the guard's baseline, a run and a snapshot open, and take the share and the disk back" {
	in_each_home history_and_guard
}

@test "a task's result, the gate's log and a held push open" {
	in_each_home tasks_and_pushes
}

# bats test_tags=slow
@test "a script of a release's commands, options, JSON fields, routes and settings gets what it got then" {
	local recorded version
	for recorded in "$AIBOX_ROOT"/tests/formats/*.interface; do
		version=$(basename "$recorded" .interface)
		"$AIBOX_ROOT/tests/formats/interface" "$AIBOX_ROOT" "$version" >present
		(($(wc -l <"$recorded") > 1000))
		equals "$(LC_ALL=C comm -23 "$recorded" present)" ''
	done
}
