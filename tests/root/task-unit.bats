#!/usr/bin/env bats
# A detached task under a real "systemd --user", with a stand-in for its VM.

load ../support/task

setup() {
	USER_HOME=$(mktemp -d /var/tmp/aibox-task.XXXXXX)
	chown "$AIBOX_TEST_USER" "$USER_HOME"
}

teardown() { rm -rf -- "$USER_HOME"; }

detach_and_stop() {
	local runtime=$XDG_RUNTIME_DIR folder unit proxy=$'http://ada:"$x`\\\n@127.0.0.1:9'
	given_stand_in_install
	given_project
	remove_home
	XDG_RUNTIME_DIR=$runtime
	folder=$(HTTPS_PROXY=$proxy aibox task --detach 'echo partial >partial; sleep 60')
	unit=aibox-task-${folder##*/}.service
	eventually 30 task_is "$folder" running
	contains "$(<"/proc/$(task_pid "$folder" worker)/cgroup")" "/$unit"
	contains "$(cat "$runtime"/aibox/*/host-env | tr '\0' '|')" "|HTTPS_PROXY=$proxy|"
	systemctl --user stop "$unit"
	equals "$(task_fact "$folder" '[.state, .host.files]')" '["cancelled",1]'
}

@test "--detach hands the task to a unit, with the user's proxy, and stopping the unit cancels it" {
	# shellcheck disable=SC2016 # For the inner shell.
	"$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$USER_HOME" env BATS_{FILE,TEST}_TMPDIR="$USER_HOME" bash -ec \
		'bats_require_minimum_version() { :; }; source "$1"; '"$(declare -f detach_and_stop); detach_and_stop" \
		bash "$AIBOX_ROOT/tests/support/task.bash" 3>&-
}
