#!/usr/bin/env bats
# The real QEMU and SSH master, as the kernel sees them. tests/host/vm-sandbox.bats tries what they can do.

load ../support/box
load ../support/snapshot

setup() {
	given_box
	BOX_DATA=$HOME/.local/share/aibox/boxes/default
	RUN=$(<"$BOX_DATA/runtime")
}

# has_no_rights PID NAMESPACE...
has_no_rights() {
	local kind
	equals "$(grep -cE '^(Cap(Inh|Prm|Eff|Bnd|Amb):\s0+|NoNewPrivs:\s1|Seccomp:\s2)$' "/proc/$1/status")" 7
	equals "$(wc -c <"/proc/$1/environ")" 0
	for kind in "${@:2}"; do
		equals "$(readlink "/proc/$1/ns/$kind" "/proc/self/ns/$kind" | uniq | wc -l)" 2
	done
	[[ -d /proc/$1/root/usr/lib && ! -e /proc/$1/root$SHARE && ! -e /proc/$1/root$BOX_DATA/ssh ]]
}

writable_mounts() {
	findmnt --task "$1" --options rw --json --list | jq -r '.filesystems[].target' | sort
}

@test "QEMU has no rights, no network and two filters, and writes only its two disks and the console" {
	local qemu
	qemu=$(box_pid qemu)
	has_no_rights "$qemu" user mnt net ipc uts
	contains "$(tr '\0' ' ' <"/proc/$qemu/cmdline")" '-sandbox on,'
	(($(awk '/^Seccomp_filters/ { n[++i] = $2 } END { print n[1] - n[2] }' "/proc/$qemu/status" /proc/self/status) >= 2))
	equals "$(writable_mounts "$qemu" | grep -vx /dev/kvm)" \
		"$(printf '%s\n' /dev/{null,urandom} "$(active_layer)" "$BOX_DATA/state.qcow2" "$RUN/console" | sort)"
	aibox status --json | jq -e .sandbox.enabled
}

@test "the master has no rights, and writes only where its sockets are" {
	local master
	master=$(box_pid tunnel/master)
	has_no_rights "$master" user mnt ipc uts
	equals "$(writable_mounts "$master")" "$(printf '%s\n' /dev/{null,urandom} "$RUN/master" | sort)"
	equals "$(find "$RUN"/{doors,master} -mindepth 1 ! -type s)" ''
}
