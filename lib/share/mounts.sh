# The folders that a box is given: its share, then its mounts. Needs config_load.

use base/folders settings/kinds settings/read settings/workspaces runtime/running

# shellcheck disable=SC2034 # Read by the callers.
GUEST_HOME=/home/agent

declare -ga MOUNT_HOSTS=() MOUNT_GUESTS=() MOUNT_WRITABLE=()

mounts_add() {
	MOUNT_HOSTS+=("$1") MOUNT_GUESTS+=("$2") MOUNT_WRITABLE+=("$3")
}

mounts_drop() {
	unset "MOUNT_HOSTS[$1]" "MOUNT_GUESTS[$1]" "MOUNT_WRITABLE[$1]"
	MOUNT_HOSTS=("${MOUNT_HOSTS[@]}") MOUNT_GUESTS=("${MOUNT_GUESTS[@]}") MOUNT_WRITABLE=("${MOUNT_WRITABLE[@]}")
}

mounts_print_writable() {
	local index
	for index in "${!MOUNT_HOSTS[@]}"; do
		if [[ ${MOUNT_WRITABLE[index]} == true ]]; then printf '%s\0' "${MOUNT_HOSTS[index]}"; fi
	done
}

has_share() {
	[[ ${CONFIG[share]:-none} != none ]] && box_gets writable-folders
}

# Fills the three MOUNT arrays from the config.
mounts_load() {
	local index
	MOUNT_HOSTS=() MOUNT_GUESTS=() MOUNT_WRITABLE=()
	if has_share; then mounts_add "${CONFIG[share]}" "${CONFIG[share]}" true; fi
	for ((index = 0; index < ${CONFIG['mounts.#']:-0}; index++)); do
		if [[ ${CONFIG[mounts.$index.writable]} == true ]] && ! box_gets writable-folders; then continue; fi
		mounts_add "${CONFIG[mounts.$index.host]}" "${CONFIG[mounts.$index.guest]}" "${CONFIG[mounts.$index.writable]}"
	done
}

# Records the real paths of the folders that this boot was given, since the settings may change and links be redirected
# while the box runs.
mounts_save() {
	local index
	for index in "${!MOUNT_HOSTS[@]}"; do
		realpath -ze -- "${MOUNT_HOSTS[index]}"
		printf '%s\0' "${MOUNT_GUESTS[index]}" "${MOUNT_WRITABLE[index]}"
	done >"$BOX_RUN/mounts"
}

# Fills the arrays with what the running box has. These host paths hold no link.
mounts_load_running() {
	[[ -f $BOX_RUN/mounts ]] || vm_refuse_cut_off
	mounts_load_file "$BOX_RUN/mounts"
}

mounts_load_file() {
	local host guest writable
	MOUNT_HOSTS=() MOUNT_GUESTS=() MOUNT_WRITABLE=()
	while IFS= read -rd '' host && IFS= read -rd '' guest && IFS= read -rd '' writable; do
		mounts_add "$host" "$guest" "$writable"
	done <"$1"
}

# guest_path_of VARIABLE HOST_PATH: where a resolved host path is in the running box, if it or its clone is there.
guest_path_of() {
	local index clone_source clone_folder
	if clone_read clone_source clone_folder && path_within "$2" "$clone_source"; then
		printf -v "$1" '%s' "$clone_folder${2#"$clone_source"}"
		return 0
	fi
	mounts_load_running
	for index in "${!MOUNT_HOSTS[@]}"; do
		path_within "$2" "${MOUNT_HOSTS[index]}" || continue
		printf -v "$1" '%s' "${MOUNT_GUESTS[index]}${2#"${MOUNT_HOSTS[index]}"}"
		return 0
	done
	return 1
}
