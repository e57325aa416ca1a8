# shellcheck shell=bash
# Snapshots: a layer of the disk, and a checkpoint of each writable folder, from one moment.
# lib/history/store.sh says where they are kept.

use settings/read vm/disk-lend history/store

SNAPSHOT_NAME_FORM='^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$'

snapshot_check_name() {
	[[ $1 =~ $SNAPSHOT_NAME_FORM ]] ||
		usage_error "'$1' is not a snapshot name: use 1 to 64 of A-Z, a-z, 0-9, '.', '_' and '-', starting with a letter or digit"
}

# snapshot_require NAME: also sets SNAPSHOT_FILE, which may be damaged.
snapshot_require() {
	snapshot_check_name "$1"
	history_paths
	SNAPSHOT_FILE=$HISTORY/snapshots/$1.json
	history_has snapshots "$1" || die "box '$BOX' has no snapshot '$1'" "see its snapshots: $(box_command snapshot list)"
}

# snapshot_load NAME: sets SNAPSHOT_HAS_DISK, SNAPSHOT_CHECKPOINTS and SNAPSHOT_UNCOVERED (folders, for people).
# shellcheck disable=SC2034 # Read by the callers.
snapshot_load() {
	local text lines
	snapshot_require "$1"
	history_require snapshots "$1"
	text=$(history_jq 'checked | "\(.disk != null) \([.folders[].checkpoint | strings] | join(" "))",
		(.folders[] | select(.checkpoint == null).host | shown)' -r "$SNAPSHOT_FILE")
	mapfile -t lines <<<"$text"
	SNAPSHOT_UNCOVERED=("${lines[@]:1}")
	read -ra lines <<<"${lines[0]}"
	SNAPSHOT_HAS_DISK=${lines[0]} SNAPSHOT_CHECKPOINTS=("${lines[@]:1}")
}

# snapshot_tree VARIABLE NAME ROOT: the snapshot's copy of that whole folder, to be read only through confined.
snapshot_tree() {
	local tree_id
	snapshot_load "$2"
	for tree_id in "${SNAPSHOT_CHECKPOINTS[@]}"; do
		checkpoint_key "$tree_id"
		[[ ($CHECKPOINT_ROOT == "$3" || $CHECKPOINT_ROOT -ef $3) && ${#CHECKPOINT_SCOPES[@]} == 0 ]] || continue
		printf -v "$1" '%s' "$HISTORY/checkpoints/$tree_id/tree"
		return 0
	done
	return 1
}

# snapshot_free_name PREFIX: sets SNAPSHOT_NAME.
snapshot_free_name() {
	local stem number=1
	printf -v stem '%s-%(%Y%m%d-%H%M%S)T' "$1" -1
	SNAPSHOT_NAME=$stem
	while history_has snapshots "$SNAPSHOT_NAME"; do SNAPSHOT_NAME=$stem-$((++number)); done
}

snapshot_hold_disk() {
	disk_hold "$SNAPSHOT_NAME"
	guest_freeze
}

# snapshot_record ORIGIN WITH_DISK [TARGET]: of the DRAFTS. TARGET is the snapshot that replaces this state.
snapshot_record() {
	local id separator='' disk=null clean=true
	! vm_running || clean=$GUEST_FROZEN
	! $2 || disk="{\"clean\":$clean}"
	printf '{"version":1,"created":%s,"disk":%s,' "${EPOCHREALTIME/,/.}" "$disk"
	json_members name "$SNAPSHOT_NAME" origin "$1" target "${3-}"
	printf ',"folders":['
	for id in "${DRAFTS[@]}"; do
		printf '%s' "$separator"
		checkpoint_json "$id" || return
		separator=,
	done
	printf ']}\n'
}

snapshot_commit() {
	history_commit "$HISTORY/snapshots/$SNAPSHOT_NAME.json" snapshot_record "$@"
}

# Sets SNAPSHOT_COVERS to what has just been saved, in words.
snapshot_describe_cover() {
	local id where folders=
	for id in "${DRAFTS[@]}"; do
		checkpoint_folder where "$id"
		[[ -n ${CHECKPOINT_FAULT[$id]-} ]] || folders+=" and $where"
	done
	SNAPSHOT_COVERS="the disk${folders:- only}"
}

# snapshot_take ORIGIN [--disk-only]: saves the box as SNAPSHOT_NAME. Between history_begin and history_end.
snapshot_take() {
	local roots=() root id
	disk_exists || die "box '$BOX' has no disk yet" "start it once: $(box_command start)"
	# A reset leaves the new layer at once, and is the way out of a disk that is at the limit or lacks a layer.
	if [[ $1 != reset ]]; then
		disk_require_files
		disk_check_depth
	fi
	[[ ${2-} == --disk-only ]] || checkpoint_roots roots
	guest_prepare_freeze
	for root in "${roots[@]}"; do
		checkpoint_new id '' "$root"
		DRAFTS+=("$id")
	done
	checkpoint_capture "${CONFIG['snapshots.share-limit']}" snapshot_hold_disk
	disk_switch
	vm_resume
	guest_thaw
	snapshot_commit "$1" true
	checkpoint_warn
	snapshot_describe_cover
	((${#CHECKPOINT_FAULT[@]} == 0)) || history_collect_checkpoints
}

# snapshot_borrowers NAME: the boxes that rest on its disk.
snapshot_borrowers() {
	local layer
	disk_exists || return 0
	layer=$(disk_query '.holds[$name] // empty' --arg name "$1")
	[[ -z $layer ]] || disk_borrowers "$layer"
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

# snapshot_automatic ORIGIN: a snapshot before a command changes the box, running or stopped. It sets
# SNAPSHOT_NAME, or dies. ORIGIN is one word, such as update or reset. Needs config_load.
snapshot_automatic() {
	history_begin
	snapshot_free_name "before-$1"
	snapshot_take "$1"
	note "Saved $SNAPSHOT_COVERS as snapshot '$SNAPSHOT_NAME'. To go back: $(box_command snapshot revert "$SNAPSHOT_NAME" --disk-only)"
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
		history_drop snapshots "$name"
		! history_is_unfinished_with "snapshot '$name'" || history_mark_finished
	done
	history_collect
	history_end
}

# The space that each snapshot's layer takes, as a JSON object.
snapshot_layer_sizes() {
	local files=("$BOX_DATA"/layers/*.qcow2) sizes=
	if ! disk_exists || ! (disk_repair); then
		echo '{}'
		return
	fi
	sizes=$(cd "$BOX_DATA/layers" && stat -c '"%n":[%b,%B],' -- "${files[@]##*/}" 2>/dev/null) || true
	disk_query '.holds // {} | map_values($sizes[. + ".qcow2"] // [0, 0] | .[0] * .[1]) | tojson' --argjson sizes "{${sizes%,}}"
}

snapshot_list_json() {
	local sizes
	history_paths
	sizes=$(snapshot_layer_sizes)
	history_query snapshots 'map({name, created: (.created | floor), origin, target,
		disk: (if .disk then .disk + {bytes: ($sizes[.name] // 0)} else null end),
		folders: [.folders[] | {host, covered: (.checkpoint != null)} + del(.checkpoint)]} |
		.bytes = (.disk.bytes // 0) + ([.folders[].added_bytes] | add // 0))' --argjson sizes "$sizes"
}
