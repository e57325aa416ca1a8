# Replacing a file in one step, so that a failure or a power cut leaves the old content whole.

# The next step after any write that failed.
FULL_DISK_ADVICE='if the disk is full, see what takes its space: aibox disk'

# write_file PATH COMMAND...: replaces PATH with the command's output if each step of the command succeeds, or dies.
write_file() {
	local write_path=$1 write_partial=$1.$BASHPID.partial write_status=1
	if { [[ -d ${write_path%/*} ]] || mkdir -p -- "${write_path%/*}"; } && : >"$write_partial"; then
		attempt write_status "${@:2}" >"$write_partial"
	fi
	if ((write_status == 0)) && sync_outside_runtime "$write_partial" && mv -fT -- "$write_partial" "$write_path"; then
		return 0
	fi
	rm -f -- "$write_partial" 2>/dev/null || true
	die "cannot write $write_path" "$FULL_DISK_ADVICE"
}

# The runtime folder does not outlive a power cut, so its files skip the wait for the disk.
sync_outside_runtime() {
	[[ $1 == "$RUN_DIR"/* ]] || sync -- "$1"
}
