# shellcheck shell=bash
# A box's VM as a set of processes: whether it runs, and how it ends.

use process units link virt

VM_POWER_OFF_SECONDS=60

vm_running() {
	process_alive qemu
}

vm_state() {
	if ! vm_running; then
		if process_alive vm && [[ ! -e $BOX_RUN/stopping ]]; then echo starting; else echo stopped; fi
	elif [[ -e $BOX_RUN/stopping ]]; then
		echo stopping
	elif [[ -e $BOX_RUN/ready || -e $BOX_RUN/link.up ]]; then
		echo running
	else
		echo starting
	fi
}

vm_record() {
	local pid
	read -r pid <"$BOX_RUN/v/libvirt/qemu/run/aibox-$BOX.pid" || true
	process_record qemu "$pid"
}

# For a supervisor that was stopped between libvirt's start of QEMU and its own note of it.
# The command line tells our QEMU from a stranger behind a stale pid file.
vm_adopt() {
	local pid file=$BOX_RUN/v/libvirt/qemu/run/aibox-$BOX.pid
	[[ ! -e $BOX_RUN/qemu.pid && -f $file ]] || return 0
	read -r pid <"$file" || true
	if grep -qsF -- "$BOX_RUN/" "/proc/$pid/cmdline"; then process_record qemu "$pid"; fi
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
	vm_adopt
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
	for name in virtiofsd libvirt console; do process_stop "$name"; done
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
