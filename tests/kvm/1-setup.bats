#!/usr/bin/env bats
# A new user's first hour: a stock desktop, a clone, and the guided setup.

load ../support/kvm

@test "the host is a stock one: AppArmor enforces and its denials are seen, with no route out and no extra authority" {
	run -1 as_host_root 'echo "profile tests-canary { /{usr,etc}/** mr, }" | apparmor_parser --replace
		aa-exec -p tests-canary cat /home/ada/.profile'
	contains "$output" 'Permission denied'
	eventually 60 forgive_denials 'profile="tests-canary"'
	equals "$(as_host_root 'ip route show default; ip -6 route show default; ls /usr/local/share/ca-certificates')" ''
}

@test "with only logind's ACL on /dev/kvm, setup leads from a clone to a box that runs under KVM" {
	sit_down
	equals "$(as_ada 'id -nG')" 'ada sudo'

	ada_types 'git clone upstream.git aibox && cd aibox && tar -xmf ~/objects.tar && ./setup.sh'
	answer 'Go ahead?' y
	terminal_shows libvirt-daemon-driver-qemu
	answer_sudo 1
	answer "Let libvirt start aibox's launcher" y
	answer_sudo 2
	answer 'Folder to share [' /home/ada/work
	answer 'Memory [' ''
	answer 'CPUs [' ''
	answer 'Disk [' ''
	answer 'Install [' claude
	answer 'Network [' ''
	answer 'Make the link' ''
	terminal_ends_well

	terminal_shows "Box 'default' is running. Shared folder: /home/ada/work"
	terminal_shows 'list the commands'
	run ! terminal_has emulation
	box_runs_under kvm
	equals "$(aibox status --json | jq -c '[.state, .accelerator, .tunnel.supervisor]')" '["running","kvm","systemd"]'
	equals "$(as_host_root 'cat "/proc/$(pgrep -u ada -x libvirtd)/attr/current"')" 'libvirtd (enforce)'
	run -1 as_ada 'sudo -n true'
	contains "$output" 'a password is required'
}
