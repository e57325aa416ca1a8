#!/usr/bin/env bats
# What aibox uninstall must keep, and say. tests/host/cmd-uninstall.bats has all that it removes.
# shellcheck disable=SC2016 # Code for in_library.

load ../support/common

setup() { given_home; }
teardown() { remove_home; }

@test "naming a box does not make it remove them all" {
	given_box_config work
	given_box_config other
	run -1 aibox -b work uninstall --yes
	contains "$output" 'aibox box remove work'
	equals "$(ls .config/aibox/boxes)" $'other.yaml\nwork.yaml'
	aibox uninstall --yes
	equals "$(find . -name aibox)" ''
}

@test "the user's files beside a box's settings are kept" {
	given_box_config work
	echo mine >.config/aibox/boxes/notes.txt
	run -0 aibox uninstall --yes
	contains "$output" '.config/aibox is kept'
	equals "$(find . -type f)" ./.config/aibox/boxes/notes.txt
}

@test "the user's files are kept where logs and settings have one folder" {
	export XDG_STATE_HOME=$HOME/.config
	given_box_config work
	aibox config set --global cpus 1
	echo mine >.config/aibox/company.pem
	aibox uninstall --yes
	equals "$(find .config/aibox -mindepth 1)" .config/aibox/company.pem
}

@test "an undo that is half done is named before its way back is removed" {
	given_box_config work
	mkdir -p .local/{share/aibox/boxes/work/history,state/aibox/locks}
	echo 'the undo was interrupted' >.local/share/aibox/boxes/work/history/unfinished
	run -1 aibox uninstall
	contains "$output" 'the undo was interrupted'
	run -1 aibox box remove work
	contains "$output" 'the undo was interrupted'
}

@test "it names the lines that setup added to libvirt's AppArmor profile" {
	local farewell='APPARMOR_FOLDER=$PWD; uninstall_farewell'
	mkdir local
	run -0 in_library cmd/uninstall "$farewell"
	lacks "$output" libvirtd
	in_library vm/apparmor 'apparmor_launcher_rules /launcher' >local/usr.sbin.libvirtd
	run -0 in_library cmd/uninstall "$farewell"
	contains "$output" "$PWD/local/usr.sbin.libvirtd"
}
