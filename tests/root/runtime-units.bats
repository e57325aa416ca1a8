#!/usr/bin/env bats
# The tunnel under a real "systemd --user", with a stand-in guest.

load ../support/common

setup() {
	USER_HOME=$(mktemp -d /var/tmp/aibox-unit.XXXXXX)
	chown "$AIBOX_TEST_USER" "$USER_HOME"
}

teardown() { rm -rf -- "$USER_HOME"; }

# login FUNCTION: runs it in a login session of its own.
login() {
	"$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$USER_HOME" env "AIBOX_ROOT=$AIBOX_ROOT" bash -ec \
		"$(declare -f aibox in_library given_box_config eventually equals require_clean_end fail_with unit tunnel_is given_guest "$1"); cd; $1" 3>&-
}

unit() {
	systemctl --user show --value "--property=$1" aibox-tunnel@default.service
}

tunnel_is() {
	[[ $(aibox tunnel status --json | jq -r .state) == "$1" ]]
}

# shellcheck disable=SC2016 # For the library's shell.
given_guest() {
	local run
	run=$(in_library vm/link 'mkdir -p "$BOX_RUN"; link_make_keys; link_write_config; echo systemd >"$BOX_RUN/supervisor"; echo "$BOX_RUN"')
	"$AIBOX_ROOT/tests/support/stand-in-guest" "$run" "$HOME/.local/share/aibox/boxes/default/ssh" "$HOME" >/dev/null 2>&1 &
	eventually 10 test -S "$run/link.sock"
	in_library base/process "process_record qemu $!"
}

install_unit() {
	given_box_config default 'services: {app: {port: 3000}}'
	aibox tunnel install
	equals "$(aibox tunnel status --json | jq .installed)" true
}

waits_then_connects_and_survives() {
	local first
	equals "$(unit ActiveState)" active
	equals "$(aibox status --json | jq -r .state)" stopped
	given_guest
	eventually 20 tunnel_is up

	first=$(unit MainPID)
	kill -KILL "$first"
	eventually 20 bash -c "systemctl --user show --property=NRestarts aibox-tunnel@default.service | grep -qx NRestarts=1"
	eventually 20 tunnel_is up
	[[ $(unit MainPID) != "$first" ]]
	equals "$(aibox service list --json | jq -r '.[0].url')" http://127.0.0.1:3000

	aibox tunnel stop
	equals "$(unit ActiveState)" inactive
	aibox tunnel start
	aibox tunnel uninstall
	tunnel_is up
}

uninstalls_everything() {
	aibox tunnel install
	equals "$(unit ActiveState)" active
	aibox uninstall --yes
	equals "$(unit ActiveState) $(unit LoadState)" 'inactive not-found'
	equals "$(find "$HOME" -mindepth 1 -name '*aibox*')" ''
}

another_home_leaves_the_unit() {
	aibox tunnel install
	(
		HOME=$XDG_RUNTIME_DIR/other
		given_box_config default
		aibox tunnel uninstall
		aibox box remove default --yes
	)
	equals "$(unit ActiveState) $(unit UnitFileState)" 'active enabled'
}

does_not_start() {
	equals "$(unit ActiveState)" inactive
}

@test "the unit returns at login, waits for the box without booting it, and is restarted when killed" {
	login install_unit
	login waits_then_connects_and_survives
	login does_not_start
}

@test "uninstall stops the units and removes them, and a box of that name in another home does not" {
	login install_unit
	login another_home_leaves_the_unit
	login uninstalls_everything
}
