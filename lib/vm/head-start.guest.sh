# An emulated guest may have one thread for all its CPUs. There the rest of the boot waits for the link.

head_start_guest_root() {
	local units=$1/run/systemd/system
	[[ ${ACCELERATOR-} == emulation ]] || return 0
	cp -- "$AIBOX_ROOT/services/guest/aibox-head-start.service" "$units/"
	ln -s ../aibox-head-start.service "$units/sysinit.target.wants/"
}
