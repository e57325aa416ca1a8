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

@test "starts at the same moment give one VM, whose systemd answers at once, and which sees nothing of the other box" {
	aibox start --no-sandbox 3>&- &
	local other=$!
	aibox start --no-sandbox
	aibox exec systemctl is-active --quiet aibox-link
	wait "$other"
	equals "$(pgrep -cf 'guest=aibox-second,')" 1
	equals "$(aibox exec hostname) $(aibox -b default exec hostname)" 'second default'
	run -1 aibox exec test -e "$SHARE"
}

qemu_sees_home() {
	[[ -e /proc/$(AIBOX_BOX=second box_pid qemu)/root$HOME/second ]]
}

@test "--no-sandbox leaves QEMU and the master bare, and status says so" {
	qemu_sees_home
	[[ -e /proc/$(AIBOX_BOX=second box_pid tunnel/master)/root$HOME/second ]]
	equals "$(aibox status --json | jq .sandbox.enabled)" false
}

given_slow_socket_unit() {
	as_box_root 'printf "%s\n" [Socket] ListenStream=/run/slow.sock Service=fstrim.service "ExecStartPre=sleep 3" \
		[Install] WantedBy=sockets.target >/etc/systemd/system/slow.socket; systemctl enable --no-reload slow.socket'
}

@test "changed memory, cpus and disk wait for a restart, which keeps the disk's files and waits for the guest's own sockets" {
	in_box 'echo kept >~/file'
	aibox config set memory 768M
	aibox config set cpus 1
	aibox config set disk 50G
	given_slow_socket_unit
	contains "$(aibox status --json | jq -c .restart_needed)" '"memory"'
	AIBOX_TEST_LANDLOCK_ABI=0 in_library '' 'dispatch restart'

	aibox exec test -S /run/slow.sock
	# A disk that was not unmounted would have had its journal replayed.
	lacks "$(aibox exec sudo dmesg)" 'recovery complete'
	equals "$(aibox status --json | jq -c .restart_needed)" '[]'
	equals "$(in_box 'cat ~/file; nproc')" $'kept\n1'
	aibox status --json --resources | jq -e '.resources.disk_total > 48 * 1073741824'
	in_box 'awk "/MemTotal/ { exit !(\$2 > 600000 && \$2 < 786432) }" /proc/meminfo'
}

@test "that restart brought the sandbox back, on a kernel without Landlock" {
	run -1 qemu_sees_home
	equals "$(aibox status --json | jq -c .sandbox)" '{"enabled":true,"landlock_abi":0}'
}

# Whatever its name: each process that descends from a supervisor of the box or is in the session of one.
family_of_second() {
	ps -eo pid=,ppid=,sid=,stat= | awk -v vm="$1" -v tunnel="$2" '
		$4 !~ /^Z/ { parent[$1] = $2; session[$1] = $3 }
		END {
			for (pid in parent)
				for (at = pid; at in parent; at = parent[at])
					if (session[at] == vm || session[at] == tunnel) { print pid; break }
		}'
}

@test "when QEMU is killed, status says stopped and every helper ends, even in the middle of a connection" {
	local supervisors family name
	supervisors=("$(AIBOX_BOX=second box_pid vm)" "$(AIBOX_BOX=second box_pid tunnel)")
	in_box 'exec 3<>/dev/tcp/127.0.0.1/3128 4<>/dev/tcp/127.0.0.1/3129; touch connected; sleep 300' 2>/dev/null 3>&- &
	eventually 60 test -e connected
	mapfile -t family < <(family_of_second "${supervisors[@]}")
	for name in libvirt virtiofsd console tunnel/{master,proxy,broker,guard}; do
		contains " ${family[*]} " " $(AIBOX_BOX=second box_pid "$name") "
	done
	mapfile -t family < <(in_library base/process 'for pid; do ! process_identity it "$pid" || echo "$it"; done' "${family[@]}")

	kill -9 "$(AIBOX_BOX=second box_pid qemu)"
	none_left() {
		[[ -z $(family_of_second "${supervisors[@]}") ]] && ! processes_of_second &&
			in_library base/process 'for was; do ! process_identity it "${was%% *}" || [[ $it != "$was" ]] || exit; done' "${family[@]}"
	}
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
