#!/usr/bin/env bats
# Logging out and in, the three kinds of right to /dev/kvm, and a reboot.

load ../support/kvm

# The guest writes FILE to its own disk, without syncing, and one of its services notes a whole shutdown.
given_unsaved_work() {
	as_box_root 'rm -f /var/tmp/stopped
		systemd-run -q --remain-after-exit --property "ExecStop=touch /var/tmp/stopped" true
		sysctl -q vm.dirty_writeback_centisecs=0
		seq 100000 >"$1"' "$1"
}

guest_has_work() {
	equals "$(in_box 'cksum <"$1"' "$1")" "$(seq 100000 | cksum)"
}

@test "logging out shuts the box down cleanly, and in the group kvm she needs no seat to start it again" {
	given_ada_box
	given_unsaved_work /var/tmp/monday

	given_groups sudo,kvm

	equals "$(box_processes)" ''
	run ! has_kvm_acl
	equals "$(aibox status --json | jq -r .state)" stopped
	run -0 aibox start
	lacks "$output" 'did not finish'
	box_runs_under kvm
	guest_has_work /var/tmp/monday
	in_box 'test -e /var/tmp/stopped'
	lacks "$(aibox logs vm)" Killed
}

@test "with Ubuntu's 5 s at logout the guest's files are saved, doctor says so, and setup raises the limit" {
	as_host_root 'rm -rf "/etc/systemd/system/$1.d"; mkdir -p /etc/systemd/system/user@.service.d
		printf "[Service]\nTimeoutStopSec=5\n" >/etc/systemd/system/user@.service.d/timeout.conf; systemctl daemon-reload' "$ADA_MANAGER"
	given_ada_box
	# A quick guest would be off within the 5 s.
	as_box_root 'systemd-run -q --remain-after-exit --property "ExecStop=sleep 60" true'
	given_unsaved_work /var/tmp/tuesday

	log_out
	log_in

	equals "$(box_processes)" ''
	examine 1 logout
	line_says logout failed 'killed after 5s' 'aibox setup logout'
	run -0 aibox start
	contains "$output" 'did not finish shutting down last time'
	guest_has_work /var/tmp/tuesday

	ada_types 'aibox setup logout'
	answer 'Allow 2 minutes?' y
	answer_sudo 1
	terminal_ends_well
	examine 0 logout
	line_says logout held 2min
}

@test "with lingering a detached task outlives her logout, and its commit is fetched" {
	given_model_for_ada
	given_project nightly
	aibox shutdown --yes
	as_ada 'loginctl enable-linger'
	folder=$(aibox task --detach 'RUN: systemd-detect-virt >virt && git add virt && git commit -m overnight')

	log_out
	task_is_over() { as_host_root 'sleep 5; ! systemctl --user -M ada@ is-active -q "aibox-task-$1.service"' "${folder##*/}"; }
	run ! task_is_over
	eventually "$PATIENCE" task_is_over
	log_in

	equals "$(aibox tasks show "${folder##*/}" --json | jq -r .state)" finished
	equals "$(as_ada 'git show "$(aibox tasks fetch "$1"):virt"' "${folder##*/}")" kvm
}

@test "with no right to /dev/kvm she is told the fix, and after it a user manager that lingers on gets emulation" {
	aibox shutdown --yes
	given_groups sudo
	examine 0 kvm
	line_says kvm unavailable 'boxes are emulated' 'sudo usermod -aG kvm ada'
	aibox config set accelerator kvm
	run -1 aibox start
	contains "$output" 'you may not use /dev/kvm'
	aibox config set accelerator auto

	as_ada 'loginctl enable-linger'
	as_host_root 'usermod -aG kvm ada'
	log_out
	log_in
	as_ada 'test -w /dev/kvm'

	examine 0 kvm
	line_says kvm unavailable 'started before you joined the group kvm'
	# One emulator inside another takes over half an hour to boot, so the guest only has to begin.
	ada_types 'aibox start'
	guest_speaks() { as_ada 'sleep 3; [[ -s ~/.local/state/aibox/boxes/default/console.log ]] && pgrep -u ada -f "accel [t]cg"'; }
	eventually "$PATIENCE" terminal_has_or_ended 'Starting box'
	eventually "$PATIENCE" guest_speaks
	terminal_has 'Using emulation'
	terminal_has 'restart the computer'
	equals "$(aibox status --json | jq -r .accelerator) $(kvm_vcpus)" 'emulation 0'
	aibox shutdown --force
}

@test "a reboot keeps the guest's files, and then a box with 2 CPUs runs under KVM" {
	given_groups sudo,kvm
	given_ada_box
	given_unsaved_work /var/tmp/friday

	machine_reboot 2
	log_in

	equals "$(aibox status --json | jq -r .state)" stopped
	aibox config set cpus 2
	aibox start
	box_runs_under kvm
	equals "$(kvm_vcpus)" 2
	guest_has_work /var/tmp/friday

	# The emulation of nested guests is unsound now and then on two CPUs (docs/contributing.md).
	aibox config set cpus 1
	machine_reboot 1
}
