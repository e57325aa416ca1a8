# A fork's box: a copy of the project's disk, and a place for the clone.

use base/folders settings/kinds settings/read share/mounts share/safety image/store vm/disk vm/disk-layers vm/disk-lend
use vm/disk-record vm/link box/lifecycle history/begin fork/record fork/repository

FORK_COPY_BYTES=$((16 << 20))
# Forks leave the user some layers for snapshots and reverts.
FORK_SPARED_LAYERS=20

# The clone has the repository's own path, so that tools, caches and conversations that recorded that path still fit.
# Where the guest has something else there, it goes in the guest's home. Needs the project's config_load.
fork_print_clone_folder() {
	local path index place=$FORK_REPOSITORY
	for path in "${GUEST_SYSTEM_FOLDERS[@]}" "${GUEST_RESERVED_FOLDERS[@]}"; do
		if path_within "$path" "$FORK_REPOSITORY"; then place=; fi
	done
	# The guest's /tmp and /run are in memory, and empty after each start.
	for path in "${GUEST_RESERVED_FOLDERS[@]}" /tmp /run; do
		if path_within "$FORK_REPOSITORY" "$path"; then place=; fi
	done
	mounts_load
	for index in "${!MOUNT_GUESTS[@]}"; do
		path=${MOUNT_GUESTS[index]}
		[[ ${MOUNT_WRITABLE[index]} == false ]] || continue
		if path_within "$FORK_REPOSITORY" "$path" || path_within "$path" "$FORK_REPOSITORY"; then place=; fi
	done
	[[ -n $place && $place != *$'\n'* ]] || place=$GUEST_HOME/clone
	printf '%s\n' "$place"
}

# Prints BOX_DATA/clone, which lib/settings/workspaces.sh describes.
fork_describe_clone() {
	fork_in_repository --read -- own_settings || fork_repository_fail
	printf '%s\n' "${FORK_REPOSITORY//$'\n'/?}"
	fork_print_clone_folder
	printf '%s\n' "$FORK_SAID"
}

# A fork costs the project's disk a layer, which cannot be merged while the fork rests on it. So a fork gets a copy of
# the top layer instead, if little was written there or if the disk is deep already.
fork_lend_disk() {
	local depth bytes
	disk_require_files
	depth=$(disk_depth) bytes=$(disk_layer_bytes "$(disk_active_layer)")
	if ((depth >= DISK_DEPTH_LIMIT - FORK_SPARED_LAYERS || bytes <= FORK_COPY_BYTES)); then
		disk_lend_copy "$FORK_BOX"
	else
		disk_lend_active "$FORK_BOX"
	fi
}

# fork_make_box CLEAN: all but its kind and its settings. Called in the box whose disk it gets, after config_load and
# fork_open_repository.
fork_make_box() {
	local data=$DATA_DIR/boxes/$FORK_BOX making status
	[[ -e $data/clone ]] || write_file "$data/clone" fork_describe_clone
	if [[ ${FORK[locked]} == true ]]; then kind_lock "$data"; fi
	# Its first start would make these two. Here they are made while the disk is lent.
	(
		box_paths "$FORK_BOX"
		disk_make_state
		link_make_keys
	) &
	making=$!
	attempt status fork_give_disk "$1"
	wait "$making"
	((status == 0)) || exit "$status"
}

# fork_give_disk CLEAN
fork_give_disk() {
	local data=$DATA_DIR/boxes/$FORK_BOX
	if $1 || ! disk_exists; then
		image_require "${CONFIG[distro]}"
		: >"$data/bare"
		return
	fi
	if has_share && path_within "$FORK_REPOSITORY" "${CONFIG[share]}"; then
		printf '%s/\n' "${FORK_REPOSITORY#"${CONFIG[share]}"}" >"$data/place-in-share"
	fi
	history_begin
	fork_lend_disk
	if [[ -d $BOX_DATA/kernel ]]; then cp -RTl -- "$BOX_DATA/kernel" "$data/kernel"; fi
	history_end
}

# Merges the layers of the current box that only forks were resting on.
fork_return_layers() {
	disk_exists || return 0
	config_load
	history_begin
	history_collect
	history_end
}

# fork_remove_box [PROJECT_BOX]
fork_remove_box() {
	local status
	(
		box_paths "$FORK_BOX"
		box_gets own-listing || box_delete
		rm -f -- "$STATE_DIR"/locks/*-"$FORK_BOX"
	)
	[[ -n ${1-} ]] || return 0
	(
		box_paths "$1"
		attempt status fork_return_layers
		((status == 0)) || warn "the disk of box '$1' keeps a layer that it no longer needs; a later command merges it"
	)
}
