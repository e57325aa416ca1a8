# The markers: files in a box's runtime folder by which its commands and supervisors tell each other its state.
#
#   preparing   a start is still writing this folder. Its process record is "preparer"
#   may-launch  the domain is written, and all that must come before the guest's first instruction is done
#   ready       the first link of this boot came up. It stays until the box stops
#   link.up     the SSH master is connected, and its forwards are in place
#   stopping    the box was told to stop, so nothing may start or reconnect
#   failure     the VM could not be started. It holds the cause, for the command that waits
#   paused      a command of ours has paused the VM, and has to resume it
#   set-clock   the guest's clock has stood still, and the tunnel has to set it
#   switching   the disk has a new layer, to which the running QEMU has not moved yet
#   grow-to     the size in bytes that the disk has to grow to, once QEMU runs
#   share-rules this boot has proved that the share's daemon hides names and writes the journal
#   locked      this boot has the read-only system of a locked box (lib/box/lock-system.sh)
#   layout      the box was started by a version of aibox that has the present files and guest units

marker_is_set() {
	[[ -e $BOX_RUN/$1 ]]
}

# marker_set NAME [TEXT]
marker_set() {
	printf '%s' "${2-}" >"$BOX_RUN/$1"
}

marker_text() {
	printf '%s' "$(<"$BOX_RUN/$1")"
}

marker_clear() {
	if marker_is_set "$1"; then rm -f -- "$BOX_RUN/$1"; fi
}
