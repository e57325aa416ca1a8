# Starting and deleting the current box. lib/vm/state.sh stops it.

use settings/kinds settings/read runtime/markers runtime/running runtime/supervisors share/pins vm/health vm/libvirt
use vm/link vm/power-off vm/state activity/in-use box/provision

# box_start [--to-repair]: returns with the link up and the guest provisioned, whatever state the box was in, or dies
# with why it cannot be worked in. --to-repair also accepts a guest in emergency mode.
box_start() {
	in_use_record
	if box_is_ready && ! idle_has_stopped; then
		if vm_may_be_paused; then vm_resume_after_full_disk; fi
	else
		with_box_lock box_bring_up
		in_use_record
	fi
	if box_gets moved-folder-check; then pins_require; fi
	box_refuse_fault "$@"
}

# Another command may have started the box during the wait for its lock.
box_bring_up() {
	use box/boot
	config_load
	vm_refuse_cut_off
	if box_is_ready; then return 0; fi
	# Its supervisor is shutting it down, and the guest's port takes one client.
	if idle_has_stopped && vm_is_ending; then wait_until "$POWER_OFF_LIMIT_SECONDS" process_gone vm || true; fi
	if vm_running && ! vm_is_ending && ! marker_is_set preparing; then boot_resume; else boot_afresh; fi
}

box_is_ready() {
	marker_is_set ready && ! vm_is_ending && link_is_up
}

# box_refuse_fault [--to-repair]: dies if the box is broken. Emergency mode is only a warning to whoever has come to repair it.
box_refuse_fault() {
	local kind lines
	health_look
	health_fault_kind kind || return 0
	health_explain lines "$kind"
	if [[ $kind == emergency ]] && { [[ ${1-} == --to-repair ]] || box_gets study; }; then
		warn "${lines[0]}"
	else
		die "${lines[@]}"
	fi
}

# For commands that do not start a box, except one that stops by itself. They serve to repair a box too.
box_require_up() {
	in_use_record
	if idle_has_stopped || { box_gets start-on-use && ! vm_running; }; then box_start --to-repair; fi
	if link_is_up; then
		if vm_may_be_paused; then vm_resume_after_full_disk; fi
	else
		box_await_link
	fi
	box_refuse_fault --to-repair
}

# A link that is on its way back is waited for.
box_await_link() {
	vm_refuse_cut_off
	vm_running || die "box '$BOX' is not running" "start it: $(box_command start)"
	if vm_is_ending; then die "box '$BOX' is shutting down" "start it again: $(box_command start)"; fi
	process_alive tunnel || die "the tunnel of box '$BOX' is stopped" "start it: $(box_command tunnel start)"
	vm_resume_after_full_disk
	health_look
	wait_until 120 box_link_settled || true
	link_is_up && return 0
	box_refuse_fault --to-repair
	die "the link to box '$BOX' is down" "see why: $(box_command logs)" "or restart it: $(box_command restart)"
}

box_link_settled() {
	link_is_up || process_gone qemu || [[ -e $BOX_RUN/fault.link || -e $BOX_RUN/fault.crash ]]
}

# Installs in the running guest the packages, harnesses and authorities that its settings name.
box_provision() {
	with_box_lock box_apply_and_provision
}

box_apply_and_provision() {
	use box/apply-settings
	live_apply
	box_run_provisioner
}

# Removes the box with its disks, snapshots and logs, and never a shared folder. The config goes
# last, so that an interrupted removal can be run again.
box_delete() {
	lock_box
	vm_stop --force
	if units_are_ours; then user_systemctl disable --now "aibox-tunnel@$BOX.service" 2>/dev/null || true; fi
	rm -rf -- "$BOX_DATA" "$BOX_LOGS" "$(virt_qemu_log)"{,.1}
	rm -f -- "$BOX_CONFIG"
}

# The VM runs, but its tunnel was stopped, or the command that started it was interrupted.
boot_resume() {
	use box/boot
	process_alive tunnel || supervisor_start tunnel
	if marker_is_set ready; then
		# Work may be going on in there, so a guest that does not answer is not stopped.
		box_await_link
	else
		boot_finish
	fi
}
