#!/usr/bin/env bats
# A second box, beside the shared one. The tests follow its life in order, since each boot is slow.

load ../support/box

setup_file() {
	mkdir "$HOME/second"
	aibox box create second --share "$HOME/second"
	aibox -b second config set memory 1G
}

teardown_file() {
	aibox box remove second --yes
}

setup() {
	cd "$HOME/second" || return
}

processes_of_second() {
	pgrep -af "$(NAMED_BOX=second AIBOX_BOX=second in_library '' 'echo "$BOX_RUN"')|host/(vm|tunnel|door) second"
}

@test "starts at the same moment give one VM, which sees nothing of the other box" {
	aibox start 3>&- &
	local other=$!
	aibox start
	wait "$other"
	equals "$(pgrep -cf 'guest=aibox-second,')" 1
	equals "$(aibox exec hostname) $(aibox -b default exec hostname)" 'second default'
	run -1 aibox exec test -e "$SHARE"
}

@test "changed memory, cpus and disk wait for a restart, which keeps the disk's files" {
	in_box 'echo kept >~/file'
	aibox config set memory 768M
	aibox config set cpus 1
	aibox config set disk 50G
	contains "$(aibox status --json | jq -c .restart_needed)" '"memory"'
	aibox restart

	equals "$(aibox status --json | jq -c .restart_needed)" '[]'
	equals "$(in_box 'cat ~/file; nproc')" $'kept\n1'
	aibox status --json --resources | jq -e '.resources.disk_total > 48 * 1073741824'
	in_box 'awk "/MemTotal/ { exit !(\$2 > 600000 && \$2 < 786432) }" /proc/meminfo'
}

@test "when QEMU is killed, status says stopped and every helper ends" {
	processes_of_second
	kill -9 "$(AIBOX_BOX=second box_pid qemu)"
	none_left() { ! processes_of_second; }
	eventually 60 none_left
	equals "$(aibox status --json | jq -r .state)" stopped
}

@test "a folder that the guest cannot mount fails the start, which names its path" {
	aibox config add mounts "{host: \"$READ_ONLY\", guest: /etc/passwd/data}"
	run -1 aibox start
	aibox config unset mounts
	contains "$output" 'cannot mount a shared folder'
	contains "$output" /etc/passwd/data
}

@test "a boot that fails ends with the cause from the guest's console" {
	local state=$HOME/.local/share/aibox/boxes/second/state.qcow2
	qemu-img create -q -f qcow2 "$state" 1G
	run -1 aibox start
	contains "$output" "did not start: cannot mount the box's disks"
	contains "$output" /dev/vdb
	run -1 processes_of_second
	contains "$(aibox logs console)" 'boot failed'
}
