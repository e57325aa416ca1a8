#: Install the host's packages

use vm/apparmor install/as-root install/packages

packages_step_done() {
	[[ -z $(missing_packages apt) ]] && ! packages_need_id_ranges && namespaces_work &&
		! lacks_namespace_profile && ! apparmor_blocks_launcher
}

packages_need_id_ranges() {
	image_tools_are_wanted && lacks_id_ranges
}

# packages_run_as_root QUESTION SCRIPT
packages_run_as_root() {
	root_show "$2"
	((EUID == 0)) || have sudo || root_leave_to_user 'sudo is not installed' "$2"
	confirm "$1" yes || root_leave_to_user 'setup cannot go on without that' "$2"
	root_run 'The installation' "$2"
}

packages_allow_namespaces() {
	note "  AppArmor restricts user namespaces here, and aibox confines its parts with them. Two launchers in" \
		'  /usr/local/libexec/aibox get an exception. Every user and program on this computer can use them to avoid the restriction.'
	packages_run_as_root 'Make that exception?' "$(quoted "$AIBOX_ROOT/services/host/allow-namespaces")"
}

packages_step_run() {
	local manager missing script=''
	[[ $HOSTTYPE == x86_64 ]] || die "aibox runs only on x86-64, and this is $HOSTTYPE"
	require_recent_system
	manager=$(package_manager) || manager=
	mapfile -t missing < <(missing_packages "${manager:-apt}")
	if ((${#missing[@]})); then
		[[ -n $manager ]] || die 'these are missing, and there is no apt, dnf or pacman to install them with:' \
			"${missing[*]}" 'those are their names in Debian; install them, then: aibox setup'
		script=$(install_command "$manager" "${missing[@]}")
	fi
	if packages_need_id_ranges; then script+="${script:+ && }$(id_range_command)"; fi
	[[ -z $script ]] || packages_run_as_root 'Go ahead?' "$script"
	# Asked apart, since the profiles arrive with their packages.
	if lacks_namespace_profile; then packages_allow_namespaces; fi
	if apparmor_blocks_launcher; then packages_run_as_root "Let libvirt start aibox's launcher for QEMU?" "$(apparmor_launcher_command)"; fi
	packages_check
}

packages_check() {
	local missing
	hash -r
	missing=$(missing_packages "$(package_manager || echo apt)")
	[[ -z $missing ]] || die "still missing after the installation: ${missing//$'\n'/ }" "log: $STATE_DIR/packages.log"
	namespaces_work || die 'this host does not let you make user namespaces, which aibox confines its parts with' \
		"$(namespaces_try)" "$NAMESPACES_ADVICE"
}
