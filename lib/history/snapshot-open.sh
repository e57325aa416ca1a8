# Throw-away boxes on a snapshot. One lives as long as the command that made it.

use settings/kinds settings/read share/hide share/mounts vm/disk-lend vm/link box/lifecycle session/sessions history/begin
use history/checkpoint history/folder history/snapshot

snapshot_require_disk() {
	snapshot_load "$1"
	$SNAPSHOT_HAS_DISK || die "snapshot '$1' holds files only, and no disk" "compare them: $(box_command snapshot diff "$1")"
}

# snapshot_lend NAME BOX: gives that box, which has no disk yet, an overlay on the snapshot's.
# The snapshot cannot be deleted until the box is. Needs config_load.
snapshot_lend() {
	history_begin
	snapshot_require_disk "$1"
	disk_lend "$1" "$2"
	history_end
}

# The snapshot's folders, read-only and where the guest had them, in the form of mounts_save.
open_print_mounts() {
	local id index root guest
	mounts_load
	for id in "${SNAPSHOT_CHECKPOINTS[@]}"; do
		checkpoint_root root "$id"
		guest=$root
		for index in "${!MOUNT_HOSTS[@]}"; do
			if [[ ${MOUNT_HOSTS[index]} -ef $root ]]; then guest=${MOUNT_GUESTS[index]}; fi
		done
		printf '%s\0' "$HISTORY/checkpoints/$id/tree" "$guest" false
	done
}

open_print_config() {
	local key names
	config_list names hide
	printf '%s\n' "# A throw-away copy of snapshot '$1' of box '$BOX'." 'version: 1' 'share: none' 'network: none' 'harnesses: []'
	for key in memory disk; do printf '%s: %sM\n' "$key" "$((${CONFIG[$key]} >> 20))"; done
	for key in distro cpus accelerator; do printf '%s: %s\n' "$key" "${CONFIG[$key]}"; done
	printf 'hide: %s\n' "$(hide_as_list "${names[@]}")"
}

# open_make_box NAME BOX
open_make_box() {
	local data=$DATA_DIR/boxes/$2 owner
	process_identity owner $$
	write_file "$data/opened-by" echo "$owner"
	kind_seal "$data" open_print_mounts
	write_file "$CONFIG_DIR/boxes/$2.yaml" open_print_config "$1"
}

# Removes the copies whose command was killed.
open_remove_abandoned() {
	local file owner identity
	for file in "$DATA_DIR"/boxes/*/opened-by; do
		read -r owner <"$file" || continue
		if process_identity identity "${owner%% *}" && [[ $identity == "$owner" ]]; then continue; fi
		file=${file%/*}
		(box_paths "${file##*/}" && box_delete)
	done
}

# snapshot_open NAME [COMMAND...]
snapshot_open() {
	local folder=/home/agent script terminal=-T
	snapshot_require_disk "$1"
	open_remove_abandoned
	printf -v OPENED_BOX 'open-%08x' "$SRANDOM"
	open_make_box "$1" "$OPENED_BOX"
	# The trap runs a new process, since inside a trap, a bare "return" gives the status from before the trap.
	trap 'unlock_all; "$AIBOX_ROOT/aibox" box remove "$OPENED_BOX" --yes' EXIT
	snapshot_lend "$1" "$OPENED_BOX"
	note "Opening '$1' as box '$OPENED_BOX', with no network and its shared files read-only. It is thrown away afterwards."
	box_paths "$OPENED_BOX"
	if box_gets door-sockets; then die "box '$BOX' could not be cut off from the network"; fi
	box_start
	mounts_load_running
	folder=${MOUNT_GUESTS[0]-$folder}
	if (($# > 1)); then
		shell_words script "${@:2}"
		session_command -T "$folder" "$script"
	else
		if [[ -t 0 ]]; then terminal=-tt; fi
		session_script script "$folder" 'exec bash -l'
		session_ssh "$terminal" "$script"
	fi
	return "$SESSION_STATUS"
}
