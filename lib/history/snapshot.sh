# Snapshots: a layer of the disk, and a checkpoint of each writable folder, from one moment.
# lib/history/store.sh says where they are kept.

use base/json settings/read runtime/running vm/disk vm/disk-layers vm/disk-record vm/pause history/begin
use history/checkpoint history/folder history/store

SNAPSHOT_NAME_FORM='^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$'

snapshot_check_name() {
	[[ $1 =~ $SNAPSHOT_NAME_FORM ]] ||
		usage_error "'$1' is not a snapshot name: use 1 to 64 of A-Z, a-z, 0-9, '.', '_' and '-', starting with a letter or digit"
}

# snapshot_require NAME: one whose record is damaged passes.
snapshot_require() {
	snapshot_check_name "$1"
	history_paths
	history_has snapshots "$1" || die "box '$BOX' has no snapshot '$1'" "see its snapshots: $(box_command snapshot list)"
}

# snapshot_load NAME: sets SNAPSHOT_HAS_DISK, SNAPSHOT_CHECKPOINTS and SNAPSHOT_UNCOVERED (folders, for people).
# shellcheck disable=SC2034 # Read by the callers.
snapshot_load() {
	local text lines
	snapshot_require "$1"
	history_require snapshots "$1"
	text=$(history_jq 'checked | "\(.disk != null) \([.folders[].checkpoint | strings] | join(" "))",
		(.folders[] | select(.checkpoint == null).host | shown)' -r "$HISTORY/snapshots/$1.json")
	mapfile -t lines <<<"$text"
	SNAPSHOT_UNCOVERED=("${lines[@]:1}")
	read -ra lines <<<"${lines[0]}"
	SNAPSHOT_HAS_DISK=${lines[0]} SNAPSHOT_CHECKPOINTS=("${lines[@]:1}")
}

# snapshot_tree VARIABLE NAME ROOT: the snapshot's copy of that whole folder, to be read only through confined.
snapshot_tree() {
	local tree_id tree_key
	snapshot_load "$2"
	for tree_id in "${SNAPSHOT_CHECKPOINTS[@]}"; do
		checkpoint_key tree_key "$tree_id"
		[[ (${tree_key[0]} == "$3" || ${tree_key[0]} -ef $3) && ${#tree_key[@]} == 1 ]] || continue
		printf -v "$1" '%s' "$HISTORY/checkpoints/$tree_id/tree"
		return 0
	done
	return 1
}

# snapshot_free_name PREFIX: prints a name that has the time in it, and that no snapshot has.
snapshot_free_name() {
	local stem name number=1
	printf -v stem '%s-%(%Y%m%d-%H%M%S)T' "$1" -1
	name=$stem
	while history_has snapshots "$name"; do name=$stem-$((++number)); done
	printf '%s' "$name"
}

# snapshot_record NAME ORIGIN WITH_DISK TARGET CHECKPOINT...: TARGET is the snapshot that replaces this state, or ''.
snapshot_record() {
	local id separator='' disk=null clean=true
	if vm_running; then clean=$GUEST_FROZEN; fi
	if $3; then disk="{\"clean\":$clean}"; fi
	printf '{"version":1,"created":%s,"disk":%s,' "${EPOCHREALTIME/,/.}" "$disk"
	json_members name "$1" origin "$2" target "$4"
	printf ',"folders":['
	for id in "${@:5}"; do
		printf '%s' "$separator"
		checkpoint_json "$id" || return
		separator=,
	done
	printf ']}\n'
}

# snapshot_commit NAME ARGUMENT...: as for snapshot_record.
snapshot_commit() {
	history_commit "$HISTORY/snapshots/$1.json" snapshot_record "$@"
}

# snapshot_describe_cover CHECKPOINT...: what has just been saved, in words.
snapshot_describe_cover() {
	local id where folders=
	for id; do
		checkpoint_folder where "$id"
		[[ -n ${CHECKPOINT_FAULT[$id]-} ]] || folders+=" and $where"
	done
	printf '%s' "the disk${folders:- only}"
}

# snapshot_take VARIABLE NAME ORIGIN [--disk-only]: saves the box, and gives words for what was saved. Call it between
# history_begin and history_end.
snapshot_take() {
	local roots=() root id ids=() limit=${CONFIG['snapshots.share-limit']}
	disk_exists || die "box '$BOX' has no disk yet" "start it once: $(box_command start)"
	# A reset leaves the new layer at once, and is the way out of a disk that is at the limit or lacks a layer.
	if [[ $3 != reset ]]; then
		disk_require_files
		disk_check_depth
	fi
	[[ ${4-} == --disk-only ]] || checkpoint_roots roots
	guest_prepare_freeze
	for root in "${roots[@]}"; do
		checkpoint_new id '' "$root"
		ids+=("$id")
	done
	checkpoint_copy_ahead "$limit" "${ids[@]}"
	disk_give_to_snapshot "$2"
	guest_freeze
	vm_pause
	checkpoint_fill last "$limit" "${ids[@]}"
	disk_switch
	vm_resume
	guest_thaw
	snapshot_commit "$2" "$3" true '' "${ids[@]}"
	checkpoint_warn "${ids[@]}"
	printf -v "$1" '%s' "$(snapshot_describe_cover "${ids[@]}")"
	((${#CHECKPOINT_FAULT[@]} == 0)) || history_collect_checkpoints
}

# snapshot_borrowers NAME [forks]: the boxes that have it open. With "forks", the tasks and workspaces that rest on its
# layer, which have links of their own to that and so do not need the snapshot.
snapshot_borrowers() {
	local layer name kind
	disk_exists || return 0
	layer=$(disk_layer_of_snapshot "$1")
	for name in ${layer:+$(disk_borrowers "$layer")}; do
		kind=
		if [[ $name =~ ^(task|ws)-[0-9a-f]{8}$ ]]; then kind=forks; fi
		if [[ $kind == "${2-}" ]]; then printf '%s\n' "$name"; fi
	done
}

snapshot_drop_unless_borrowed() {
	local borrowers
	borrowers=$(snapshot_borrowers "$1")
	[[ -n $borrowers ]] || history_drop snapshots "$1"
}

# snapshot_spare [KEEP]: those that may go, one a line: the tasks', and the automatic ones but for the newest KEEP (1).
# The save of a revert, a restore or a reset may be the only copy of some work, so those stay.
snapshot_spare() {
	local names name borrowers
	names=$(history_query snapshots 'map(select(.origin == "task"))[].name,
		(map(select(.origin | IN("manual", "revert", "restore", "reset", "task") | not)) | .[:-$keep][].name)' --argjson keep "${1:-1}")
	for name in $names; do
		borrowers=$(snapshot_borrowers "$name")
		[[ -n $borrowers ]] || printf '%s\n' "$name"
	done
}

snapshot_prune() {
	local names name
	names=$(snapshot_spare "${CONFIG['snapshots.keep']}")
	for name in $names; do history_drop snapshots "$name"; done
	[[ -z $names ]] || history_collect
}

# snapshot_automatic ORIGIN: a snapshot before a command changes the box, running or stopped. ORIGIN is one word, such
# as update or reset. Needs config_load.
snapshot_automatic() {
	local name covers
	history_begin
	name=$(snapshot_free_name "before-$1")
	snapshot_take covers "$name" "$1"
	note "Saved $covers as snapshot '$name'. To go back: $(box_command snapshot revert "$name" --disk-only)"
	snapshot_prune
	history_end
}

# snapshot_delete NAME...
snapshot_delete() {
	local name borrowers
	history_begin
	for name; do
		snapshot_require "$name"
		borrowers=$(snapshot_borrowers "$name")
		[[ -z $borrowers ]] || die "snapshot '$name' is in use by box '${borrowers%%$'\n'*}'" \
			"leave that box first, or remove it: aibox box remove ${borrowers%%$'\n'*}"
	done
	for name; do
		borrowers=$(snapshot_borrowers "$name" forks)
		[[ -z $borrowers ]] || note "The layer of '$name' keeps its space while these rest on it: ${borrowers//$'\n'/, }" \
			'to free it: aibox tasks clean, and aibox workspace remove NAME'
		history_drop snapshots "$name"
		if history_is_unfinished_with "snapshot '$name'"; then history_mark_finished; fi
	done
	history_collect
	history_end
}

snapshot_list_json() {
	local sizes
	history_paths
	sizes=$(disk_snapshot_sizes)
	history_query snapshots 'map({name, created: (.created | floor), origin, target,
		disk: (if .disk then .disk + {bytes: ($sizes[.name] // 0)} else null end),
		folders: [.folders[] | {host, covered: (.checkpoint != null)} + del(.checkpoint)]} |
		.bytes = (.disk.bytes // 0) + ([.folders[].added_bytes] | add // 0))' --argjson sizes "$sizes"
}
