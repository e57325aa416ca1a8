# A box's own libvirt session daemon. Its files are private to the box, so the user's other
# domains and settings have no effect, and its domain is transient: nothing outlives a stop.

use vm/sandbox

virt_socket() {
	printf '%s/v/libvirt/%s' "$BOX_RUN" "$(if have libvirtd; then echo libvirt-sock; else echo virtqemud-sock; fi)"
}

# virt SECONDS COMMAND ARGUMENT...: virsh, on the current box's daemon. Given a terminal, it would start polkit's agent on it.
virt() {
	LIBVIRT_AUTOSTART=0 XDG_CONFIG_HOME=$BOX_RUN/v XDG_CACHE_HOME=$BOX_RUN/v \
		timeout "$1" setsid virsh --quiet --connect "qemu+unix:///session?socket=$(virt_socket)" "${@:2}"
}

# virt_domain [--seconds N] COMMAND ARGUMENT...: the same, on the box's domain.
virt_domain() {
	local seconds=120
	if [[ $1 == --seconds ]]; then seconds=$2 && shift 2; fi
	virt "$seconds" "$1" "aibox-$BOX" "${@:2}"
}

# Whether libvirt's state file says that the VM runs, which is much quicker than asking the daemon. A failure only means
# that the daemon must be asked.
virt_seems_running() {
	local head=''
	{ read -r -N 1024 head <"$BOX_RUN/v/libvirt/qemu/run/aibox-$BOX.xml"; } 2>/dev/null || true
	[[ $head == *"<domstatus state='running'"* ]]
}

virt_qemu_log() {
	printf '%s/libvirt/qemu/log/aibox-%s.log' "$STATE_DIR" "$BOX"
}

virt_write_settings() {
	local seccomp=1
	sandbox_read
	if [[ $SANDBOX == off ]]; then seccomp=0; fi
	mkdir -p -- "$BOX_RUN/v/libvirt"
	cat >"$BOX_RUN/v/libvirt/qemu.conf" <<-END
		# No log daemon; the console has a bounded log of our own.
		stdio_handler = "file"
		security_driver = "none"
		seccomp_sandbox = $seccomp
		max_core = 0
		# From 11.2 a session daemon would otherwise take the guest down with it, by a power button that is ignored.
		auto_shutdown_try_save = "none"
		auto_shutdown_try_shutdown = "none"
		auto_shutdown_poweroff = "none"
	END
}

virt_find_driver() {
	local driver
	for driver in /usr/lib{,64,/*-linux-gnu}/libvirt/connection-driver/libvirt_driver_qemu.so; do
		[[ -f $driver ]] && printf '%s\n' "$driver" && return 0
	done
	return 1
}

# Only the QEMU driver: the others would probe the host's networks, storage and devices at each start.
virt_link_driver() {
	local driver
	driver=$(virt_find_driver) || return 0
	mkdir -p -- "$BOX_RUN/v/drivers"
	ln -sf -- "$driver" "$BOX_RUN/v/drivers/"
	export LIBVIRT_DRIVER_DIR=$BOX_RUN/v/drivers
}

# libvirt probes again when the emulator's file changes, but ours is the launcher, which outlives QEMU's upgrades.
virt_forget_other_qemu() {
	local qemu stamp cache=$STATE_DIR/libvirt/qemu/cache
	sandbox_find_program qemu qemu-system-x86_64 || return 0
	stamp=$(stat -c '%n %i %Z' -- "$qemu")
	if [[ -f $cache/probed && $(<"$cache/probed") == "$stamp" ]]; then return 0; fi
	rm -f -- "$cache"/capabilities/*.xml
	write_file "$cache/probed" echo "$stamp"
}

# Becomes the daemon, which ends with its parent.
virt_serve() {
	local daemon=(virtqemud)
	if have libvirtd; then daemon=(libvirtd); fi
	# libvirt has no session mode for root, so root runs it as somebody else. It crashes for a
	# user with no name, and every distribution has one for 1.
	((EUID != 0)) || daemon=(unshare --map-user=1 --map-group=1 "${daemon[@]}")
	virt_write_settings
	virt_link_driver
	virt_forget_other_qemu
	# The cache holds what libvirt learns by probing QEMU, which is slow, so it is kept.
	export XDG_RUNTIME_DIR=$BOX_RUN/v XDG_CONFIG_HOME=$BOX_RUN/v XDG_CACHE_HOME=$STATE_DIR \
		DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: LIBVIRT_LOG_OUTPUTS=4:stderr
	exec setpriv --pdeathsig TERM "${daemon[@]}"
}

# The daemon has no bus on purpose, and probes KVM even for an emulated guest; neither is news.
virt_filter_log() {
	exec grep --line-buffered -vE ' info : |virGDBus|virHostCPUGetCPUID'
}
