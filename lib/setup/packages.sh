# shellcheck shell=bash
#: Install the host's packages

use host-needs progress

packages_step_done() {
	[[ -z $(missing_packages apt) ]] && ! packages_need_id_ranges && namespaces_work && ! apparmor_blocks_launcher
}

packages_need_id_ranges() {
	image_tools_are_wanted && lacks_id_ranges
}

# sudo asks on the terminal. With -k it neither uses an earlier authorisation nor leaves one.
as_root() {
	caller_export {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY
	if ((EUID == 0)); then
		(umask 022 && sh -c "$1")
	elif ${SETUP_SUDO_STDIN:-false}; then
		(umask 022 && sudo -k -S -p '' sh -c "exec </dev/null; $1" <&"$PASSWORD_INPUT")
	else
		(umask 022 && sudo -k sh -c "$1")
	fi
}

# run_as_root QUESTION SCRIPT
run_as_root() {
	local by_hand=("run this as root:" "  $2" "then: aibox setup")
	note '  This will run as root:' "  $2"
	((EUID == 0)) || have sudo || die 'sudo is not installed' "${by_hand[@]}"
	confirm "$1" yes || die 'aibox cannot work without that' "${by_hand[@]}"
	exec {PASSWORD_INPUT}<&0
	run_logged 'The installation' "$STATE_DIR/packages.log" 'aibox setup' as_root "$2"
}

packages_step_run() {
	local manager missing script=''
	[[ $HOSTTYPE == x86_64 ]] || die "aibox runs only on x86-64, and this is $HOSTTYPE"
	manager=$(package_manager) || manager=
	mapfile -t missing < <(missing_packages "${manager:-apt}")
	if ((${#missing[@]})); then
		[[ -n $manager ]] || die 'these are missing, and there is no apt, dnf or pacman to install them with:' \
			"${missing[*]}" 'those are their names in Debian; install them, then: aibox setup'
		script=$(install_command "$manager" "${missing[@]}")
	fi
	! packages_need_id_ranges || script+="${script:+ && }$(id_range_command)"
	if apparmor_restricts_namespaces && ! namespaces_work; then
		script+="${script:+ && }$(quoted "$AIBOX_ROOT/services/host/allow-namespaces")"
	fi
	[[ -z $script ]] || run_as_root 'Go ahead?' "$script"
	# Asked apart, since libvirt's profile arrives with its package.
	! apparmor_blocks_launcher || run_as_root "Let libvirt start aibox's launcher for QEMU?" "$(apparmor_launcher_command)"
	packages_check
}

packages_check() {
	local missing
	hash -r
	missing=$(missing_packages "$(package_manager || echo apt)")
	[[ -z $missing ]] || die "still missing after the installation: ${missing//$'\n'/ }" "log: $STATE_DIR/packages.log"
	namespaces_work || die 'this host does not let you make user namespaces, which aibox confines its parts with' \
		"$NAMESPACES_ERROR" "$NAMESPACES_ADVICE"
}
