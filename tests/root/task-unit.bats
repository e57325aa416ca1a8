#!/usr/bin/env bats
# A detached task under a real "systemd --user", with a stand-in for its VM.
# shellcheck disable=SC2016 # Scripts for other shells.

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

# The machine is this one, and the user's ssh only runs the command.
send_job() {
	local runtime=$XDG_RUNTIME_DIR folder
	given_stand_in_install
	given_project
	remove_home
	XDG_RUNTIME_DIR=$runtime
	mkdir -p ~/.local/bin ~/programs
	ln -s "$AIBOX_ROOT/aibox" ~/.local/bin/
	printf '%s\n' '#!/bin/bash' 'exec sh -c "${!#}"' >~/.local/bin/ssh
	printf '%s\n' '#!/bin/sh' 'echo no' >~/programs/loginctl
	chmod +x ~/.local/bin/ssh ~/programs/loginctl
	PATH=~/.local/bin:$PATH
	contains "$(with_programs ~/programs "$AIBOX_ROOT/aibox" task --on self 'echo x >new' 2>&1 || true)" 'loginctl enable-linger'
	folder=$(aibox task --on self 'cat /proc/self/cgroup >new')
	contains "$(git show "$(aibox tasks fetch "$folder"):new")" "/aibox-job-$(task_fact "$folder" .job.id).service"
}

# under_user_systemd FUNCTION
under_user_systemd() {
	"$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$USER_HOME" env BATS_{FILE,TEST}_TMPDIR="$USER_HOME" bash -ec \
		'bats_require_minimum_version() { :; }; source "$1"; '"$(declare -f "$1"); $1" bash "$AIBOX_ROOT/tests/support/task.bash" 3>&-
}

@test "a job runs in a unit, and is refused where that would end with the connection" {
	under_user_systemd send_job
}

@test "--detach hands the task to a unit, with the user's proxy, and stopping the unit cancels it" {
	under_user_systemd detach_and_stop
}
