# The state of a box's VM, and how it is stopped.

use base/free-space runtime/markers runtime/running runtime/supervisors share/journal vm/clock vm/health vm/libvirt
use vm/link vm/power-off

VM_ROOM_TO_RESUME=$((16 << 20))

vm_is_ending() {
	marker_is_set stopping || vm_lost_share
}

# QEMU does not fail a write that the host has no room for: it pauses the guest, and waits to be resumed.
vm_paused_by_full_disk() {
	[[ -d $BOX_RUN/v && $(virt_domain --seconds 5 domstate --reason 2>/dev/null) == 'paused (I/O error)'* ]]
}

# A quick test, before the slow question to libvirt. Its state file says whether the VM is paused, except under /tmp,
# where the full disk that paused the VM may also have kept that file from being updated.
vm_may_be_paused() {
	if virt_seems_running; then [[ $BOX_RUN == /tmp/aibox-* ]]; fi
}

vm_state() {
	if vm_is_cut_off; then
		echo broken
	elif process_gone qemu; then
		if process_alive vm && ! marker_is_set stopping; then echo starting; else echo stopped; fi
	elif vm_is_ending; then
		echo stopping
	elif marker_is_set ready && vm_may_be_paused && vm_paused_by_full_disk; then
		echo paused
	elif health_look && health_fault_kind _; then
		echo broken
	elif marker_is_set ready || marker_is_set link.up; then
		echo running
	else
		echo starting
	fi
}

# The launcher records QEMU's pid as "launched", while libvirt may still give up on it. This makes it the record "qemu",
# by which the box counts as running: once libvirt has answered, or when the box must be stopped before that.
vm_record() {
	[[ ! -s $BOX_RUN/launched.pid ]] || ln -- "$BOX_RUN"/{launched,qemu}.pid 2>/dev/null || true
}

vm_resume_after_full_disk() {
	vm_paused_by_full_disk || return 0
	(($(free_bytes "$BOX_DATA") >= VM_ROOM_TO_RESUME)) ||
		die "box '$BOX' is paused, since the disk that holds $BOX_DATA is full" \
			"nothing is lost; free some space (see: aibox disk), then: $(box_command start)"
	virt_domain resume >/dev/null
	clock_ask_to_set
	note "Box '$BOX' was paused by a full disk, and goes on."
}

# The guest writes out its data as soon as it is asked, and a logout may leave only seconds (lib/vm/logout.sh), so nothing
# comes first that need not. The port takes one client, so the master has to go.
vm_ask_to_power_off() {
	marker_clear link.up
	process_stop tunnel/master
	if vm_may_be_paused; then virt_domain --seconds 30 resume >/dev/null 2>&1 || true; fi
	power_off_wait
	if [[ -n $POWER_OFF_FAULT ]] && process_alive qemu; then warn "box '$BOX' $POWER_OFF_FAULT, so its power was cut"; fi
}

# vm_power_off [--force]: a guest that does not shut down in time loses its power.
vm_power_off() {
	vm_reclaim
	[[ -d $BOX_RUN ]] || return 0
	marker_set stopping
	vm_record
	process_alive qemu || return 0
	# A guest that still waits for its files has no link to be asked over, and nothing to lose.
	[[ ${1-} == --force ]] || marker_is_set preparing || vm_ask_to_power_off
	process_stop qemu 10
}

vm_stop_helpers() {
	local name manager
	if box_manager manager; then manager_systemctl "$manager" --no-block stop "aibox-tunnel@$BOX.service" 2>/dev/null || true; fi
	process_stop tunnel
	link_stop_children
	# libvirt is killed at once when its VM has ended, since it has nothing to save and would take two seconds to exit.
	if [[ -e $BOX_RUN/qemu.pid ]] && process_gone qemu; then process_stop libvirt 0; fi
	for name in virtiofsd libvirt libvirt-filter console qemu-output; do process_stop "$name"; done
	journal_end
}

# The lock lets a change of settings finish writing into the runtime folder before that is removed.
vm_remove_runtime() {
	with_lock "live-$BOX" "the settings of box '$BOX'" vm_discard_runtime
}

# Sessions create files in the runtime folder with no lock, and each new one would make "rm -r" fail. So the folder is
# first renamed, which takes it from under them at once.
vm_discard_runtime() {
	local removed=$BOX_RUN.removed
	rm -rf -- "${BOX_DATA:?}"/{boot,running} "$removed"
	mv -T -- "$BOX_RUN" "$removed" 2>/dev/null || return 0
	rm -rf -- "$removed" 2>/dev/null || true
}

# vm_stop [--force]: ends everything of the box that runs, and clears what a crash left.
vm_stop() {
	vm_reclaim
	[[ -d $BOX_RUN ]] || return 0
	# Asked first, since the supervisor removes the folder that says who runs it.
	local manager by_systemd=false
	if box_manager manager; then by_systemd=true; fi
	{ marker_set stopping; } 2>/dev/null || true
	supervisor_stop tunnel 10
	vm_power_off "$@"
	if $by_systemd; then manager_systemctl "$manager" stop "aibox-vm@$BOX.service" 2>/dev/null || true; fi
	process_stop vm 30
	vm_stop_helpers
	vm_remove_runtime
}
