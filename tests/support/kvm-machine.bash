# shellcheck shell=bash
# The machine of tests/kvm, seen from outside: its disks, its power, and root's shell on it.
# tests/run passes what tests/kvm/build-host made in AIBOX_TEST_KVM_HOST.

source "${BASH_SOURCE[0]%/*}/common.bash"
source "${BASH_SOURCE[0]%/*}/namespace.bash"

# A fixed place, where a later run finds a host that was kept up. It is short, since it holds sockets.
MACHINE=/var/tmp/aibox-kvm-$UID
# Only a fault takes this long, even with one emulator inside another.
# shellcheck disable=SC2034 # Read by the tests.
PATIENCE=1200

machine_is_on() {
	[[ -s $MACHINE/qemu.pid && /proc/$(<"$MACHINE/qemu.pid")/cwd -ef $MACHINE ]]
}

machine_is_off() {
	! machine_is_on
}

# Ada's home is a disk of its own. It has the built image, since the host has no network to build one with.
machine_make_disks() {
	local home=$MACHINE/home
	rm -rf -- "$MACHINE"
	mkdir -m 700 "$MACHINE"
	ssh-keygen -q -t ed25519 -N '' -f "$MACHINE/key"
	cp -R "$AIBOX_TEST_KVM_HOST/skel" "$home"
	(umask 077 && mkdir -p "$home"/{.ssh,.local/share/aibox})
	cp "$MACHINE/key.pub" "$home/.ssh/authorized_keys"
	cp -a "$AIBOX_TEST_IMAGES" "$home/.images"
	cp -al "$home/.images" "$home/.local/share/aibox/images"
	PATH=$PATH:/usr/sbin:/sbin unshare --map-user=1500 --map-group=1500 \
		mke2fs -q -t ext4 -E root_owner=1500:1500 -d "$home" "$MACHINE/home.raw" 30G
	rm -rf -- "$home"
	qemu-img create -q -f qcow2 -F raw -b "$AIBOX_TEST_KVM_HOST/disk.raw" "$MACHINE/root.qcow2"
	cat >"$MACHINE/ssh.conf" <<-END
		# Without its master, a client must fail and not log in by itself.
		ProxyCommand false
		ControlPath $MACHINE/%r.login
		IdentityFile $MACHINE/key
		UserKnownHostsFile $MACHINE/known_hosts
		StrictHostKeyChecking accept-new
		KexAlgorithms curve25519-sha256
		BatchMode yes
		LogLevel ERROR
	END
}

# machine_ssh SSH_ARGUMENT...
machine_ssh() {
	ssh -F "$MACHINE/ssh.conf" "$@" 3>&-
}

# machine_connect USER: an SSH master, which is one session of logind's until machine_disconnect.
machine_connect() {
	machine_ssh -O check "$1@host" 2>/dev/null ||
		setsid ssh -F "$MACHINE/ssh.conf" -o "ProxyCommand=socat - UNIX:$MACHINE/ssh.sock" -o ConnectTimeout=30 \
			-M -N -f "$1@host" </dev/null &>>"$MACHINE/ssh.log" 3>&- 4>&-
}

machine_disconnect() {
	machine_ssh -O exit "$1@host" 2>/dev/null || true
}

# machine_start CPUS
machine_start() {
	setsid --fork "$AIBOX_ROOT/tests/kvm/boot-host" "$AIBOX_TEST_KVM_HOST" "$MACHINE" "$1" </dev/null &>"$MACHINE/qemu.log" 3>&- 4>&-
	eventually 30 machine_is_on && eventually 600 machine_connect root ||
		fail_with 'the host did not start:\n%s\n' "$(tail "$MACHINE"/*.log)" || return
	equals "$(as_host_root 'systemctl is-system-running --wait || systemctl --failed')" running
}

# machine_reboot CPUS
machine_reboot() {
	as_host_root 'systemctl --no-block reboot' || true
	eventually "$PATIENCE" machine_is_off && machine_start "$1"
}

machine_remove() {
	if machine_is_on; then kill "$(<"$MACHINE/qemu.pid")"; fi
	eventually 60 machine_is_off
	rm -rf -- "$MACHINE"
}

# as_host_root SCRIPT [ARGUMENT...]
as_host_root() {
	machine_ssh root@host "$(printf '%q ' bash -ec "$1" bash "${@:2}")"
}

# machine_tunnel SSH_OPTION...: until the test ends. The connection is a new one, since a master of an earlier run is in
# that run's network namespace.
machine_tunnel() {
	start ssh -F "$MACHINE/ssh.conf" -o "ProxyCommand=socat - UNIX:$MACHINE/ssh.sock" -S none -N "$@" root@host
}

# machine_forward ADDRESS:PORT: the host reaches a server of the test's at that address.
machine_forward() {
	machine_tunnel -R "$1:$1"
	eventually 120 as_host_root '[[ $(ss -Hltn "src $1") ]]' "$1"
}

# machine_forward_back ADDRESS:PORT: the test reaches a server of the host's at that address.
machine_forward_back() {
	machine_tunnel -L "$1:$1"
	eventually 120 bash -c '[[ $(ss -Hltn "src $0") ]]' "$1"
}
