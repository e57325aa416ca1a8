#!/usr/bin/env bats
# Ubuntu's profile for bwrap, which AppArmor's own package carries. Debian's kernel lacks Ubuntu's other restriction.

load ../support/kvm

@test "where bwrap's children lose their capabilities, setup asks for an exception, and closed files are saved again" {
	given_ada_box
	given_project closed
	as_host_root 'dpkg-deb --fsys-tarfile /srv/packages/apparmor-profiles_*.deb |
			tar -xO ./usr/share/apparmor/extra-profiles/bwrap-userns-restrict >/etc/apparmor.d/bwrap-userns-restrict
		apparmor_parser --replace /etc/apparmor.d/bwrap-userns-restrict'

	examine 1 namespaces apparmor
	line_says apparmor failed 'aibox setup packages'
	# Named by itself, that step would also want the tools that build an image, which this host cannot get.
	ada_types 'aibox setup'
	answer 'Make that exception?' y
	terminal_has 'Every user and program on this computer'
	answer_sudo 1
	terminal_ends_well
	forgive_denials 'profile="unpriv_bwrap"'

	aibox restart --yes
	box_runs_under kvm
	examine 0 namespaces apparmor processes
	line_says apparmor held "lets aibox's through"
	in_box 'echo kept >private && chmod 0 private'
	aibox snapshot create closed
	in_box 'rm -f private'
	aibox snapshot restore closed private --yes
	equals "$(as_ada 'stat -c %a private; chmod 600 private; cat private')" $'0\nkept'
}
