#!/usr/bin/env bats
# What each kind of box gets.
# shellcheck disable=SC2030,SC2031 # One test has an AIBOX_ROOT of its own.

load ../support/common

setup() {
	given_home
	DATA=$HOME/.local/share/aibox/boxes/default
	mkdir -p "$DATA"
	given_box_config default 'clipboard: true' "git: [{remote: 'https://example.org/ada/app'}]"
}

teardown() { remove_home; }

# Prints the doors that run, and then the guest's ports that lead to one.
open_doors() {
	in_library 'settings/read box/doors' 'config_load; mkdir -p "$BOX_RUN"
		for door in "${DOORS[@]}"; do if door_is_wanted "$door"; then printf "%s " "$door"; fi; done
		doors_forwards | cut -d " " -f 1 | xargs echo /'
}

@test "a project has each door, a task the proxy and the broker, and a sealed box none that a guest can reach" {
	equals "$(open_doors)" 'broker gate guard proxy / 3129 3132 3130 3128'
	touch "$DATA/task"
	equals "$(open_doors)" 'broker guard proxy / 3129 3128'
	touch "$DATA/sealed"
	equals "$(open_doors)" 'guard /'
	rm "$DATA/task"
	equals "$(open_doors)" 'guard /'
}

@test "a new door is shut for every kind until the table names it" {
	mkdir copy
	cp -R "$AIBOX_ROOT"/{lib,services} copy/
	ln -s "$AIBOX_ROOT/build" copy/build
	AIBOX_ROOT=$HOME/copy
	echo 'vault_door_serve() { :; }; vault_door_forwards() { echo 3199 vault.sock; }' >copy/lib/keys/vault.door.sh
	equals "$(open_doors)" 'broker gate guard proxy / 3129 3132 3130 3128'

	echo "KINDS_THAT_GET['door-vault']=project" >>copy/lib/settings/kinds.sh
	equals "$(open_doors)" 'broker gate guard proxy vault / 3129 3132 3130 3128 3199'
	touch "$DATA/task"
	equals "$(open_doors)" 'broker guard proxy / 3129 3128'
}

@test "a harness that a user of 0.1.0 put directly under services/ is still found" {
	mkdir copy
	cp -R "$AIBOX_ROOT"/{aibox,lib,services} copy/
	ln -s "$AIBOX_ROOT/build" copy/build
	run -1 copy/aibox config add harnesses mytool
	mkdir copy/services/mytool
	touch copy/services/mytool/install
	echo mytool.example.org >copy/services/mytool/hosts
	copy/aibox config add harnesses mytool
	contains "$(copy/aibox net list --json)" mytool.example.org
}
