#!/usr/bin/env bats
# The idle shutdown of a real box that a real "systemd --user" runs.

load ../support/box

setup() {
	USER_HOME=$(mktemp -d /var/tmp/aibox-idle.XXXXXX)
	chown "$AIBOX_TEST_USER" "$USER_HOME"
}

teardown() { rm -rf -- "$USER_HOME"; }

stops_and_returns() {
	local runtime=$XDG_RUNTIME_DIR
	unit_is() { [[ $(systemctl --user show --value --property=ActiveState "aibox-$1@default.service") == "$2" ]]; }
	given_box_home "$HOME"
	remove_home
	XDG_RUNTIME_DIR=$runtime
	cd || return
	given_box_config default 'idle-shutdown: 5s' 'memory: 1G'
	aibox start
	unit_is vm active
	eventually 200 unit_is vm inactive
	eventually 20 unit_is tunnel inactive
	equals "$(aibox exec echo back)" back

	eventually 100 in_library runtime/markers 'marker_is_set stopping'
	aibox config set idle-shutdown off
	equals "$(aibox exec echo again)" again
	unit_is vm active
	aibox shutdown
}

# bats test_tags=slow
@test "an idle box's units end without failing, and a command starts them again, also in the middle of the shutdown" {
	# shellcheck disable=SC2016 # For the inner shell.
	"$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$USER_HOME" bash -ec \
		'bats_require_minimum_version() { :; }; source "$1"; '"$(declare -f stops_and_returns); stops_and_returns" \
		bash "$AIBOX_ROOT/tests/support/box.bash" 3>&-
}
