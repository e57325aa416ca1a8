# shellcheck shell=bash
# What leads to a running box when the runtime folder is gone, or the XDG variables are not those of its start.
#
#   BOX_DATA/running/       copies of its process records, and the folders that it was started with
#   CONFIG_DIR/.data-home   where the box that started last has its data, unless that is the usual place

use base/process

USUAL_DATA_HOME=${HOME%/}/.local/share
# The running box whose folders this command uses in the place of the caller's, if any.
FOLLOWED_BOX=

# Called by lib/base/paths.sh. With other disks, keys or locks, a command would take a running box for a stopped one.
running_follow_folders() {
	local other=$USUAL_DATA_HOME pointer=$USER_CONFIG_DIR/aibox/.data-home record folders
	if [[ -s $pointer ]]; then IFS= read -rd '' other <"$pointer" || true; fi
	for record in {"$USER_DATA_DIR","$other"}/aibox/boxes/*/running; do
		{ mapfile -d '' folders <"$record/folders"; } 2>/dev/null || continue
		[[ ${#folders[@]} == 3 && ${folders[0]} -ef $USER_CONFIG_DIR && ${folders[1]} -ef ${record%/aibox/boxes/*} ]] || continue
		BOX_RUN=$record process_alive qemu || BOX_RUN=$record process_alive vm || continue
		if [[ ! ${folders[1]} -ef $USER_DATA_DIR || ! ${folders[2]} -ef $USER_STATE_DIR ]]; then
			record=${record%/running}
			FOLLOWED_BOX=${record##*/}
		fi
		USER_DATA_DIR=${folders[1]} USER_STATE_DIR=${folders[2]}
		return 0
	done
}

running_note_followed() {
	[[ -n $FOLLOWED_BOX ]] || return 0
	warn "box '$FOLLOWED_BOX' was started with other XDG folders, which aibox uses until it stops:" \
		"XDG_DATA_HOME=$(quoted "$USER_DATA_DIR") XDG_STATE_HOME=$(quoted "$USER_STATE_DIR")"
	FOLLOWED_BOX=
}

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

# A full disk must not end the supervisor that calls this.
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
	BOX_RUN=$BOX_DATA/running process_alive qemu && return 0
	# shellcheck disable=SC2034 # Read by the callers of vm_running.
	PROCESS_ID=
	[[ -e $BOX_DATA/state.qcow2 ]] && helper locked "$BOX_DATA/state.qcow2"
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
