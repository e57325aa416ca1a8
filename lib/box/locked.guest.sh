# What a locked guest gets beyond any other: its own init and units, and a note that tells the agent what it cannot do.

use settings/kinds runtime/markers share/mounts

# Prints "INDEX GUEST_PATH" for each mount, a folder before those inside it.
locked_print_mount_points() {
	local index
	for index in "${!MOUNT_GUESTS[@]}"; do printf '%s %s\0' "$index" "${MOUNT_GUESTS[index]}"; done | sort -z -k 2
}

locked_guest_root() {
	local guest=${1%/*} ssh=$1/run/aibox/ssh config
	marker_is_set locked || return 0
	cp -RT -- "$AIBOX_ROOT/services/guest/locked/root" "$1"
	: >"$1/run/aibox/locked"
	mkdir -- "$guest/root-requests"
	locked_print_mount_points >"$guest/mount-points"
	# The sshd of services/host/ssh-proxy runs as the agent, so it needs a copy of the key that the agent can read.
	cp -- "$ssh/host_key" "$ssh/agent_host_key"
	config=$(<"$ssh/sshd_config")
	printf '%s\n' "${config/host_key/agent_host_key}" >"$ssh/agent_sshd_config"
}

locked_guest_note() {
	box_is_locked || return 0
	cat <<-'END'

		# This box is locked

		There is no sudo, apt or Docker, and no system service such as a database runs. You can write only in your home,
		the clone, `/tmp`, `/var/tmp` and `/dev/shm`; the home, the clone and `/var/tmp` last. Install tools there, as with
		mise, npm or a virtual environment, and start servers as yourself. User namespaces are off, so turn off the own
		sandbox of a program such as Chromium. Do not look for a way to root: if you need a system package, tell the user.
	END
}
