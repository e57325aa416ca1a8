# shellcheck shell=bash
# Switches off the kernel's features that a locked guest does without. Lockdown, on the kernel's command line
# (lib/vm/domain.sh), has closed kprobes, ftrace, perf and /dev/mem already.

# The last three are for "ss".
MODULES=(overlay zram virtio_balloon tcp_diag udp_diag unix_diag)

# Not even root can take the first three back.
KERNEL_SETTINGS=(
	kernel/modules_disabled=1 kernel/kexec_load_disabled=1 kernel/unprivileged_bpf_disabled=1
	kernel/ftrace_enabled=0 kernel/perf_event_paranoid=3 user/max_user_namespaces=0 vm/unprivileged_userfaultfd=0
	kernel/kptr_restrict=2 kernel/dmesg_restrict=1 fs/protected_symlinks=1 fs/protected_hardlinks=1 fs/suid_dumpable=0
	# The kernel would run the programs that these two name, as root, and any process can make it do so.
	kernel/core_pattern=core kernel/modprobe=
)

# The disk has no folder for the modules of a kernel that came after it was locked.
load_modules() {
	mount -n -t tmpfs tmpfs /usr/lib/modules
	mount -n -t ext4 -o ro,X-mount.mkdir /dev/vdc "/usr/lib/modules/$(</proc/sys/kernel/osrelease)"
	modprobe --config /dev/null --all "${MODULES[@]}"
}

close_kernel() {
	local setting
	# The disk's own settings, such as a higher limit of watched files, come first so that ours win.
	/usr/lib/systemd/systemd-sysctl || true
	for setting in "${KERNEL_SETTINGS[@]}"; do echo "${setting#*=}" >"/proc/sys/${setting%%=*}"; done
}
