# Whether a box's VM runs. The runtime folder may have been deleted, or the XDG variables may differ from those of its
# start, so these lead to it too:
#
#   BOX_DATA/running/       copies of its process records, and the folders that it was started with
#   CONFIG_DIR/.data-home   where the box that started last has its data, unless that is the usual place

running_save_folders() {
	local pointer=$CONFIG_DIR/.data-home
	mkdir -p -- "$BOX_DATA/running"
	printf '%s\0' "$USER_CONFIG_DIR" "$USER_DATA_DIR" "$USER_STATE_DIR" >"$BOX_DATA/running/folders"
	# A dotfile manager may keep the settings read-only.
	[[ -w $CONFIG_DIR ]] || return 0
	if [[ $USER_DATA_DIR != "$USUAL_DATA_HOME" ]]; then
		write_file "$pointer" printf '%s\0' "$USER_DATA_DIR"
	elif [[ -e $pointer ]]; then
		rm -f -- "$pointer"
	fi
}

# Copies the process records to beside the disks. It ignores failure, since a full disk must not end the supervisor that
# calls it.
running_save_records() {
	cp -u -t "$BOX_DATA/running/" -- "$BOX_RUN"/{*.pid,supervisor,manage[r]} 2>/dev/null || true
}

running_restore_records() {
	local record
	mkdir -p -- "$BOX_RUN"
	for record in "$BOX_DATA"/running/*; do
		[[ -s $BOX_RUN/${record##*/} ]] || cp -- "$record" "$BOX_RUN/"
	done
}

# Whether a QEMU has the box's disks, by the saved record or by QEMU's own lock, which also shows from a
# container or another computer.
running_holds_disks() {
	process_alive "$BOX_DATA/running/qemu" || { [[ -e $BOX_DATA/state.qcow2 ]] && helper locked "$BOX_DATA/state.qcow2"; }
}

# For a VM with no record at all: records the QEMU that has this box's name and has its disk open.
running_identify_qemu() {
	local process descriptor
	while read -r process; do
		process=${process%/cmdline}
		for descriptor in "$process"/fd/*; do
			if [[ $descriptor -ef $BOX_DATA/state.qcow2 ]]; then process_record qemu "${process##*/}"; fi
		done
	done < <(grep -lsz "^guest=aibox-$BOX," /proc/[0-9]*/cmdline)
}

vm_running() {
	process_alive qemu || vm_is_cut_off
}

vm_has_record() {
	process_alive qemu || process_alive launched
}

# Whether the VM runs although the runtime folder has no record of it. The record is looked for twice, since QEMU may
# start or end during the check.
vm_is_cut_off() {
	! vm_has_record && running_holds_disks && ! vm_has_record
}

# vm_explain_cut_off ARRAY: the cause, and then the way out.
vm_explain_cut_off() {
	local -n cut_off_lines=$1
	# shellcheck disable=SC2034 # The caller's array.
	cut_off_lines=("box '$BOX' is running, but its runtime folder was deleted, so it has no link, no network and no guard"
		"restart it: $(box_command restart)" "or stop it: $(box_command shutdown)")
}

# Dies if the VM is cut off. Call it before using the VM, or before treating its disks as those of a stopped box.
vm_refuse_cut_off() {
	local lines
	vm_is_cut_off || return 0
	vm_explain_cut_off lines
	die "${lines[@]}"
}

# Restores the process records of a VM that is cut off, so that it can be stopped.
vm_reclaim() {
	vm_is_cut_off || return 0
	running_restore_records
	process_alive qemu || running_identify_qemu
	if ! process_alive qemu && running_holds_disks; then
		die "the disks of box '$BOX' are in use by a program that aibox did not start here" \
			'if the box runs on another computer or outside this container, stop it there' \
			"otherwise this names the program: fuser -v $(quoted "$BOX_DATA/state.qcow2")"
	fi
}

vm_lost_share() {
	[[ -e $BOX_RUN/virtiofsd.pid ]] && process_gone virtiofsd
}
