#!/usr/bin/env bats
# A box of its own that its user breaks, in ways that pile up. The tests follow its life in order, since each boot is slow.

load ../support/box

setup_file() {
	given_box_home "$BATS_FILE_TMPDIR/home"
	cd "$HOME" || return
	aibox box create default --share work
	aibox config set memory 768M
	aibox start 3>&-
}

teardown_file() { remove_box_home; }
setup() { cd "$HOME/work" || return; }

problem() {
	aibox status --json | jq -r '"\(.state) \(.problems[].kind)"'
}

@test "a box comes back from a restart during which settings are changed, and a bad line in its fstab is named" {
	local restart number=0 status=0
	as_box_root 'echo "/dev/missing /data ext4 defaults 0 2" >>/etc/fstab; usermod --lock --shell /usr/bin/python3 agent'
	aibox restart >"$BATS_TEST_TMPDIR/said" 2>&1 3>&- &
	restart=$!
	until grep -qs 'Power down' "$HOME"/.local/state/aibox/boxes/default/console.log.1 || has_ended "$restart"; do
		aibox config set env "[NUMBER=$((++number))]"
	done
	wait "$restart" || status=$?
	contains "$(<"$BATS_TEST_TMPDIR/said")" 'emergency mode; it cannot mount /dev/missing on /data, as /etc/fstab asks'
	contains "$(<"$BATS_TEST_TMPDIR/said")" 'aibox box reset'
	equals "$status $(problem)" '1 broken emergency'
	equals "$(aibox exec printenv NUMBER SHELL)" "$number"$'\n/usr/bin/python3'
}

@test "without its sshd it is not restarted, and once its link is gone a command gives the cause and the way back" {
	as_box_root 'rm /usr/sbin/sshd'
	run -1 aibox restart
	contains "$output" 'could not start again without /usr/sbin/sshd, so it was left running'
	run -1 aibox tunnel restart
	run -1 aibox exec true
	contains "$output" 'cannot run /usr/sbin/sshd: No such file or directory'
	contains "$output" 'aibox snapshot revert NAME --disk-only'
	equals "$(problem)" 'broken link'
}

@test "with its runtime folder deleted too, it is found, and shut down cleanly with all its processes" {
	local name processes=()
	for name in qemu vm tunnel libvirt virtiofsd; do processes+=("$(box_pid "$name")"); done
	rm -r "${XDG_RUNTIME_DIR:?}/aibox"
	equals "$(problem)" 'broken runtime'
	run -1 aibox snapshot create live
	aibox shutdown
	contains "$(aibox logs console)" 'Power down'
	for name in "${processes[@]}"; do has_ended "$name"; done
}

@test "its next start fails with that cause" {
	run -1 aibox start
	contains "$output" "did not start: the guest's SSH server fails: cannot run /usr/sbin/sshd"
	contains "$output" 'aibox box reset'
	equals "$(aibox status --json | jq -r .state)" stopped
}
