# Setup's uses of sudo. Each is one line of shell, which the user sees first.

use base/options base/progress

# root_leave_to_user CAUSE SCRIPT
root_leave_to_user() {
	die "$1" 'run this as root:' "  $2" 'then: aibox setup'
}

root_show() {
	note '  This will run as root:' "  $1"
}

# For --sudo-stdin. Standard input gives the password once, and setup may need it more often.
root_read_password() {
	if has_option --sudo-stdin && [[ ! -v SUDO_PASSWORD ]]; then IFS= read -r SUDO_PASSWORD || true; fi
}

# sudo asks on the terminal. With -k it neither uses an earlier authorisation nor leaves one.
as_root() {
	caller_export {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY
	if ((EUID == 0)); then
		(umask 022 && sh -c "$1")
	elif [[ -v SUDO_PASSWORD ]]; then
		(umask 022 && sudo -k -S -p '' sh -c "exec </dev/null; $1") < <(printf '%s\n' "$SUDO_PASSWORD")
	else
		(umask 022 && sudo -k sh -c "$1")
	fi
}

# root_run WHAT SCRIPT
root_run() {
	root_read_password
	run_logged "$1" "$STATE_DIR/packages.log" 'aibox setup' as_root "$2"
}
