# The IDE bridge's door. While it is off, it has no process and no port.

use runtime/supervisors share/hide share/mounts desktop/ide

ide_door_wanted() {
	[[ -e $BOX_RUN/ide.on ]]
}

ide_door_forwards() {
	if ide_door_wanted; then printf '%s %s\n' "$IDE_GUEST_PORT" "$BOX_RUN/doors/ide.sock"; fi
}

ide_door_configure() {
	if ide_is_on; then
		hide_print_list | cmp -s - "$BOX_RUN/ide.on" || ide_switch_on
	elif ide_door_wanted; then
		rm -f -- "$BOX_RUN/ide.on"
		tunnel_stop_door ide
	fi
}

# ide.on holds the hidden names. The helper reads them once, so a running one is ended, and the tunnel starts another.
ide_switch_on() {
	write_file "$BOX_RUN/ide.on" hide_print_list
	tunnel_stop_door ide
	tunnel_await_door ide 'the IDE bridge'
}

ide_door_serve() {
	ide_door_wanted || return 0
	mounts_load_running
	mkdir -p -- "$BOX_RUN/doors"
	# The helper can only be given a folder that exists.
	(umask 077 && mkdir -p -- "$IDE_LOCK_FOLDER") || true
	exec -c "$AIBOX_BIN/aibox-ide" "$BOX_RUN/doors/ide.sock" "$IDE_LOCK_FOLDER" "${MOUNT_HOSTS[0]}" "${MOUNT_GUESTS[0]}" \
		"$BOX_RUN/ide.on" </dev/null
}
