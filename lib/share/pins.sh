# A running box keeps the very folders that it was started with, while the host goes by their paths. When a folder
# is moved or replaced the two part, and the guest would work where no checkpoint and no guard looks.
#
# BOX_RUN/pins holds, for the share and each mount: its path in the settings, its real path, and its device and
# inode. No other folder can get that inode, since virtiofsd holds it.

use base/folders share/mounts

declare -ga MOVED_PATHS=() MOVED_PINS=()

# Needs config_load. Only the configured folders are pinned, since those that a feature adds are read-only.
pins_save() (
	local path
	mounts_load
	for path in "${MOUNT_HOSTS[@]}"; do
		printf '%s\0' "$path"
		realpath -ze -- "$path"
		stat -L --printf '%d:%i\0' -- "$path"
	done >"$BOX_RUN/pins"
)

# Fills MOVED_PATHS with the paths that no longer lead to the box's folder, and MOVED_PINS with that folder's pin.
pins_compare() {
	local fields index path pin paths=()
	local -A found=()
	MOVED_PATHS=() MOVED_PINS=()
	[[ -s $BOX_RUN/pins ]] && process_alive qemu || return 0
	mapfile -d '' fields <"$BOX_RUN/pins"
	for ((index = 0; index < ${#fields[@]}; index += 3)); do paths+=("${fields[@]:index:2}"); done
	while IFS= read -rd '' path && IFS= read -rd '' pin; do
		found[$path]=$pin
	done < <(exec stat -L --printf '%n\0%d:%i\0' -- "${paths[@]}" 2>/dev/null)
	for ((index = 0; index + 2 < ${#fields[@]}; index += 3)); do
		for path in "${fields[@]:index:2}"; do
			if [[ ${found[$path]-} == "${fields[index + 2]}" ]]; then continue; fi
			MOVED_PATHS+=("$path") MOVED_PINS+=("${fields[index + 2]}")
			break
		done
	done
}

# pins_folder_has_moved REAL_PATH: whether the running box has another folder than the one at that path.
pins_folder_has_moved() {
	local index
	pins_compare
	for index in "${!MOVED_PATHS[@]}"; do
		[[ ${MOVED_PATHS[index]} == "$1" || $(realpath -m -- "${MOVED_PATHS[index]}") == "$1" ]] && return 0
	done
	return 1
}

# pins_locate VARIABLE PIN: where that folder is now, or nothing if it was deleted. The kernel follows each rename in
# its table of virtiofsd's mounts.
pins_locate() {
	local pid daemon='' device root point index candidate
	printf -v "$1" ''
	process_id pid virtiofsd || return 0
	{ read -r daemon _ <"/proc/$pid/task/$pid/children"; } 2>/dev/null || true
	[[ -n $daemon && -r /proc/$daemon/mountinfo ]] || return 0
	use base/path-identity
	identity_read_mounts
	while read -r _ _ device root point _; do
		[[ $point =~ /mounts/[0-9]+$ ]] || continue
		printf -v root '%b' "${root//\\/\\0}"
		root=$device:${root%/}
		for index in "${!HOST_MOUNT_PLACES[@]}"; do
			path_within "$root" "${HOST_MOUNT_PLACES[index]}" || continue
			candidate=${HOST_MOUNT_POINTS[index]%/}${root#"${HOST_MOUNT_PLACES[index]}"}
			[[ $(stat -c %d:%i -- "$candidate" 2>/dev/null) == "$2" ]] || continue
			printf -v "$1" '%s' "$candidate"
			return 0
		done
	done <<<"$(<"/proc/$daemon/mountinfo")"
}

# Prints where each writable folder that has moved is now, with a NUL after each. The guest can still write there.
pins_print_moved_writable() {
	local fields index moved place
	pins_compare
	((${#MOVED_PINS[@]})) || return 0
	mapfile -d '' fields <"$BOX_RUN/pins"
	mounts_load_running
	for moved in "${MOVED_PINS[@]}"; do
		for index in "${!MOUNT_HOSTS[@]}"; do
			[[ ${fields[index * 3 + 2]-} == "$moved" && ${MOUNT_WRITABLE[index]} == true ]] || continue
			pins_locate place "$moved"
			[[ -z $place ]] || printf '%s\0' "$place"
		done
	done
}

# pins_explain ARRAY INDEX: for that entry of MOVED_PATHS, the cause and then the ways out.
pins_explain() {
	local -n pins_lines=$1
	local path=${MOVED_PATHS[$2]} place
	pins_locate place "${MOVED_PINS[$2]}"
	if [[ -n $place ]]; then
		pins_lines=("$path is no longer the folder that box '$BOX' has: that one is now $place")
	else
		pins_lines=("$path is no longer the folder that box '$BOX' has: that one was moved or deleted")
	fi
	if [[ -d $path ]]; then
		pins_lines+=("to give the box the folder that is there now: $(box_command restart)")
	else
		pins_lines+=("name another folder in its place: $(box_command config edit), then $(box_command restart)")
	fi
	[[ -z $place ]] || pins_lines+=('or put the old folder back, and the box goes on as it is')
}

# Dies if a folder of the running box is no longer at its path.
pins_require() {
	local lines
	pins_compare
	((${#MOVED_PATHS[@]})) || return 0
	pins_explain lines 0
	die "${lines[@]}"
}

# For the end of a shell or a run, and before a stop.
pins_warn() {
	local index lines
	pins_compare
	for index in "${!MOVED_PATHS[@]}"; do
		pins_explain lines "$index"
		warn "${lines[0]}" 'what the guest did there since is covered by no undo, and the guard has not checked it'
	done
}

# pins_print_lasting FOLDER: a pin to keep beside a copy of that folder. It has the time of birth, since a freed inode
# is used again, and no device, whose number can change at a reboot.
pins_print_lasting() {
	stat -c '%i %W' -- "$1"
}

# pins_warn_if_other PIN_FILE FOLDER: before a copy is put back. That may be what the user wants, as after a new clone.
pins_warn_if_other() {
	[[ -s $1 && $(<"$1") != "$(pins_print_lasting "$2")" ]] || return 0
	warn "$2 is not the folder that was saved: that one has since been moved or deleted, and this one took its place"
}
