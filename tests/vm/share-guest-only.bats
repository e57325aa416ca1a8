#!/usr/bin/env bats
# The shared box has guest-only: [node_modules]. tests/root/share-guest-only.bats has the finer cases.
# shellcheck disable=SC2016 # The scripts are expanded in the guest.

load ../support/box

setup() {
	given_box
}

install_stays_in_guest() {
	in_box 'cd packages/app; npm "$1" --offline --no-audit --no-fund' "$1"

	equals "$(in_box 'cat packages/app/node_modules/dep/index.js')" 'the code'
	equals "$(find . -path '*node_modules*')" ./packages/app/node_modules
}

# npm cannot name a local package whose path holds "%", as this share's does: hence /tmp, and no workspaces.
# bats test_tags=slow
@test "npm installs, and installs again after a delete, while the host sees only an empty folder" {
	mkdir -p dep packages/app
	echo '{"name": "dep", "version": "1.0.0"}' >dep/package.json
	echo 'the code' >dep/index.js
	echo '{"dependencies": {"dep": "file:/tmp/dep.tgz"}}' >packages/app/package.json
	aibox exec tar -czf /tmp/dep.tgz dep
	install_stays_in_guest install

	in_box 'rm -r packages/app/node_modules'
	equals "$(find . -name node_modules)" ''

	install_stays_in_guest ci
}

@test "a unit's folders stay in the guest too" {
	local unit=(aibox exec sudo systemd-run --quiet --pipe --same-dir --uid=agent --property=PrivateMounts=yes)

	"${unit[@]}" mkdir -p app/node_modules/dep

	equals "$(in_box 'ls app/node_modules')" dep
	equals "$(ls -A app/node_modules)" ''
	"${unit[@]}" rm -r app
	[[ ! -e app ]]
}

@test "the guest follows when the host deletes the folder, and can make it again" {
	in_box 'mkdir -p node_modules/old'
	rmdir node_modules

	eventually 20 in_box 'test ! -e node_modules'

	equals "$(in_box 'mkdir -p node_modules/new; ls node_modules')" new
	equals "$(ls -A node_modules)" ''
}
