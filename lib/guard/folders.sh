# The folders that the guard watches, and its helper and lock. helpers/guard/store.h maps what is kept for each box.

use base/folders share/mounts share/pins

declare -ga GUARD_ROOTS=() GUARD_WANTED_ROOTS=() GUARD_READ_ONLY=()

# guard_helper ACTION [ARGUMENT...]
guard_helper() {
	helper guard "$1" "$BOX_DATA/guard" "${@:2}"
}

guard_lock() {
	lock "guard-$BOX" "the guard of box '$BOX'"
}

guard_unlock() {
	unlock "guard-$BOX"
}

# The folders that the guest has. It goes on writing to one that is renamed while it runs, so that one is followed.
guard_load_mounts() {
	local index places=() place
	if ! process_alive qemu || [[ ! -f $BOX_RUN/mounts ]]; then
		mounts_load
		return
	fi
	pins_compare
	((${#MOVED_PATHS[@]} == 0)) || mapfile -d '' places < <(pins_print_moved_writable)
	mounts_load_running
	((${#places[@]} > 0)) || return 0
	for ((index = ${#MOUNT_HOSTS[@]} - 1; index >= 0; index--)); do
		if pins_folder_has_moved "${MOUNT_HOSTS[index]}"; then mounts_drop "$index"; fi
	done
	for place in "${places[@]}"; do mounts_add "$place" "$place" true; done
}

# Fills GUARD_ROOTS, GUARD_WANTED_ROOTS (with those that are missing) and GUARD_READ_ONLY. A mount inside a writable one
# may have become a link, so it is dropped before anything is resolved.
guard_load_roots() {
	local index root writable=()
	guard_load_mounts
	for index in "${!MOUNT_HOSTS[@]}"; do
		if [[ ${MOUNT_WRITABLE[index]} == true ]]; then writable+=("${MOUNT_HOSTS[index]}"); fi
	done
	outermost_paths GUARD_ROOTS "${writable[@]}"
	GUARD_READ_ONLY=()
	for index in "${!MOUNT_HOSTS[@]}"; do
		for root in "${GUARD_ROOTS[@]}"; do if path_within "${MOUNT_HOSTS[index]}" "$root"; then continue 2; fi; done
		if [[ -d ${MOUNT_HOSTS[index]} ]]; then GUARD_READ_ONLY+=("${MOUNT_HOSTS[index]}"); fi
	done
	GUARD_WANTED_ROOTS=()
	((${#GUARD_ROOTS[@]} > 0)) || return 0
	mapfile -d '' writable < <(realpath -qzm -- "${GUARD_ROOTS[@]}")
	outermost_paths GUARD_WANTED_ROOTS "${writable[@]}"
	GUARD_ROOTS=()
	# A folder that is missing must not be taken as empty.
	for root in "${GUARD_WANTED_ROOTS[@]}"; do if [[ -e $root ]]; then GUARD_ROOTS+=("$root"); fi; done
}
