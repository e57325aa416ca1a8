# Which files a box's QEMU may open. Its sandbox starts with those that the domain names, and follows each change of layer.

use runtime/markers vm/sandbox vm/virtiofs

# sandbox_qemu_files kvm|emulation LAYER... IMAGE: prints the options for what the box's domain names.
sandbox_qemu_files() {
	local layers=(--layers "$BOX_DATA/layers" --write "$2")
	if marker_is_set locked; then layers=(--read "$BOX_DATA/layers"); fi
	# libvirt opens the monitor and the link for QEMU, and keeps a key of its own in "lib".
	printf '%s\0' --read "$BOX_DATA/boot" --read "${*: -1}" "${layers[@]}" \
		--write "$BOX_DATA/state.qcow2" --write "$BOX_RUN/console" --connect "$(virtiofs_socket)" \
		--read "$BOX_RUN/v/libvirt/qemu/lib"
	# QEMU does not use this mount. lib/vm/power-off.sh reaches the link through it when the runtime folder is gone.
	printf '%s\0' --connect "$BOX_RUN/link.sock" --at /link.sock
	if [[ $1 == kvm ]]; then printf '%s\0' --device /dev/kvm; fi
}

# sandbox_layers {--write|--read FILE}...: for a running QEMU, if it has a sandbox.
sandbox_layers() {
	local pid
	sandbox_read
	[[ $SANDBOX == [0-9]* ]] && process_id pid qemu || return 0
	helper sandbox layers "$pid" "$@"
}

# sandbox_open_layers FILE...: lets QEMU write them, until sandbox_close_layers.
sandbox_open_layers() {
	local file options=()
	for file; do options+=(--write "$file"); done
	sandbox_layers "${options[@]}"
}

# sandbox_close_layers ACTIVE_FILE: makes every other layer read-only for QEMU. The kernel refuses that for a file which
# QEMU still has open for writing, and the user is then warned.
sandbox_close_layers() {
	local file options=()
	for file in "$BOX_DATA"/layers/*.qcow2; do
		[[ $file == "$1" ]] || options+=(--read "$file")
	done
	sandbox_layers "${options[@]}" ||
		warn "the QEMU of box '$BOX' can still write an older layer of its disk" "restart it: $(box_command restart)"
}
