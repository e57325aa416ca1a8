# shellcheck shell=bash
# A box's VM as a set of processes: whether it runs, and how it ends.

use process units link room virt

VM_POWER_OFF_SECONDS=60
VM_ROOM_TO_RESUME=$((16 << 20))

vm_running() {
	process_alive qemu
}

vm_lost_share() {
	[[ -e $BOX_RUN/virtiofsd.pid ]] && process_gone virtiofsd
}

vm_is_ending() {
	[[ -e $BOX_RUN/stopping ]] || vm_lost_share
}

# QEMU does not fail a write that the host has no room for: it pauses the guest, and waits to be resumed.
vm_paused_by_full_disk() {
	[[ -d $BOX_RUN/v && $(VIRT_SECONDS=5 virt_domain domstate --reason 2>/dev/null) == 'paused (I/O error)'* ]]
}

# Under /tmp, the same full disk may have kept libvirt from replacing its state file.
vm_may_be_paused() {
	! virt_seems_running || [[ $BOX_RUN == /tmp/aibox-* ]]
}

vm_state() {
	if ! vm_running; then
		if process_alive vm && [[ ! -e $BOX_RUN/stopping ]]; then echo starting; else echo stopped; fi
	elif vm_is_ending; then
		echo stopping
	elif [[ -e $BOX_RUN/ready ]] && vm_may_be_paused && vm_paused_by_full_disk; then
		echo paused
	elif [[ -e $BOX_RUN/ready || -e $BOX_RUN/link.up ]]; then
		echo running
	else
		echo starting
	fi
}

# The launcher's record of QEMU counts once libvirt has answered, or when the box has to stop before that.
vm_record() {
	[[ ! -s $BOX_RUN/launched.pid ]] || ln -- "$BOX_RUN"/{launched,qemu}.pid 2>/dev/null || true
}

vm_resume_after_full_disk() {
	vm_paused_by_full_disk || return 0
	(($(free_bytes "$BOX_DATA") >= VM_ROOM_TO_RESUME)) ||
		die "box '$BOX' is paused, since the disk that holds $BOX_DATA is full" "nothing is lost; free some space, then: $(box_command start)"
	virt_domain resume >/dev/null
	note "Box '$BOX' was paused by a full disk, and goes on."
}

# The port takes one client, so the link has to go first.
vm_ask_to_power_off() {
	link_stop_children
	VIRT_SECONDS=5 virt_domain resume >/dev/null 2>&1 || true
	helper link poweroff "$BOX_RUN/link.sock" 20 && wait_until "$VM_POWER_OFF_SECONDS" process_gone qemu
}

# vm_power_off [--force]: a guest that does not shut down in time loses its power.
vm_power_off() {
	[[ -d $BOX_RUN ]] || return 0
	: >"$BOX_RUN/stopping"
	vm_record
	vm_running || return 0
	if [[ ${1-} != --force ]] && ! vm_ask_to_power_off && vm_running; then
		warn "box '$BOX' did not shut down when asked, so its power was cut"
	fi
	process_stop qemu 10
}

vm_stop_helpers() {
	local name
	if supervised_by_systemd; then user_systemctl --no-block stop "aibox-tunnel@$BOX.service" 2>/dev/null || true; fi
	process_stop tunnel
	link_stop_children
	# Once its VM has come and gone, libvirt has nothing to save, and would take two seconds over it.
	if [[ -e $BOX_RUN/qemu.pid ]] && ! vm_running; then process_stop libvirt 0; fi
	for name in virtiofsd libvirt libvirt-filter console qemu-output; do process_stop "$name"; done
}

vm_remove_runtime() {
	rm -rf -- "${BOX_DATA:?}/boot" "$BOX_RUN"
}

# vm_stop [--force]: ends everything of the box that runs, and clears what a crash left.
vm_stop() {
	[[ -d $BOX_RUN ]] || return 0
	local by_systemd=false
	! supervised_by_systemd || by_systemd=true
	{ : >"$BOX_RUN/stopping"; } 2>/dev/null || true
	supervisor_stop tunnel 10
	vm_power_off "$@"
	# By now the supervisor may have removed the folder that says who runs it.
	! $by_systemd || user_systemctl stop "aibox-vm@$BOX.service" 2>/dev/null || true
	process_stop vm 30
	vm_stop_helpers
	vm_remove_runtime
}
