# What takes space on the host. Checkpoints, and boxes that rest on one another, share files through hard links. One du
# counts each file once, for the first path that holds it, so what lasts longest comes first.

use base/folders base/free-space settings/kinds image/store vm/disk-record history/folder history/marks
use history/store task/record

# Each path to measure, with the group (box, image, task or other), name and part that it counts for.
declare -ga SPACE_PATHS=()
declare -gA SPACE_LABELS=()

# space_add GROUP NAME PART PATH...
space_add() {
	local path
	for path in "${@:4}"; do
		[[ -e $path && -z ${SPACE_LABELS[$path]-} ]] || continue
		SPACE_PATHS+=("$path")
		SPACE_LABELS[$path]="$1 $2 $3"
	done
}

# A layer counts for the snapshots if one holds it, or if the disk does not rest on it.
space_add_box() {
	local file ids layer own
	history_paths
	own=$(disk_own_layers) || space_add box "$BOX" disk "$BOX_DATA/layers"
	for layer in $own; do space_add box "$BOX" disk "$(disk_layer_file "$layer")"; done
	space_add box "$BOX" snapshots "$BOX_DATA/layers" "$HISTORY/snapshots"
	for file in "$HISTORY"/snapshots/*.json; do
		history_ids_in ids "$file"
		space_add box "$BOX" snapshots "${ids[@]/#/"$HISTORY/checkpoints/"}"
	done
	for file in "$HISTORY"/checkpoints/*/named-by.snapshots.*; do space_add box "$BOX" snapshots "${file%/*}"; done
	space_add box "$BOX" runs "$HISTORY"/{checkpoints,runs}
	space_add box "$BOX" logins "$BOX_DATA/state.qcow2"
	space_add box "$BOX" git "$BOX_DATA/gate"
	space_add box "$BOX" other "$BOX_DATA" "$BOX_LOGS"
}

space_add_all() {
	local name later=()
	for name in $(image_ids); do space_add image "$name" all "$IMAGES_DIR/$name"; done
	for name in $(box_names_with_data); do
		box_paths "$name"
		if box_gets long-life; then space_add_box; else later+=("$name"); fi
	done
	for name in $(task_ids); do
		task_paths "$name"
		box_paths "$FORK_BOX"
		space_add task "$name" all "$FORK_DIR" "$BOX_DATA" "$BOX_LOGS"
	done
	for name in "${later[@]}"; do
		box_paths "$name"
		if kind_read_workspace _ _; then space_add_box; else space_add box "$name" other "$BOX_DATA" "$BOX_LOGS"; fi
	done
	space_add other - all "$DATA_DIR/" "$STATE_DIR/"
}

# Prints "GROUP NAME PART BYTES" lines. Files come and go while boxes run, which du counts as a failure.
space_measure() (
	local bytes path
	space_add_all
	((${#SPACE_PATHS[@]})) || return 0
	while IFS=$'\t' read -rd '' bytes path; do
		printf '%s %s\n' "${SPACE_LABELS[$path]}" "$bytes"
	done < <(printf '%s\0' "${SPACE_PATHS[@]}" | du -0 -sB1 --files0-from=- 2>/dev/null)
)

space_total() {
	space_measure | awk '{ total += $4 } END { printf "%.0f\n", total }'
}

# The files of the current box that are damaged or missing, with NUL after each.
space_print_damaged_of_box() {
	local kind name
	history_paths
	for kind in snapshots runs; do
		while IFS= read -r name; do printf '%s\0' "$HISTORY/$kind/$name.json"; done < <(history_damaged "$kind")
	done
	disk_exists || return 0
	disk_record_is_whole || printf '%s\0' "$(disk_record_file)"
	if [[ ! -e $BOX_CONFIG ]] && box_gets own-listing; then printf '%s\0' "$BOX_CONFIG"; fi
}

space_print_damaged() (
	local name
	for name in $(box_names_with_data); do
		box_paths "$name"
		space_print_damaged_of_box
	done
	for name in $(task_damaged_ids); do printf '%s\0' "$TASKS_DIR/$name/result.json"; done
	for name in $(image_ids); do image_is_whole "$IMAGES_DIR/$name" || printf '%s\0' "$IMAGES_DIR/$name/manifest.json"; done
)

space_json() {
	local lines folder damaged
	lines=$(space_measure)
	nearest_existing folder "$DATA_DIR"
	mapfile -d '' damaged < <(space_print_damaged)
	# shellcheck disable=SC2016 # For jq.
	jq -Rnc --arg folder "$DATA_DIR" --argjson free "$(free_bytes "$folder")" '
		def bytes: map(.bytes) | add // 0;
		[inputs | select(. != "") / " " | {group: .[0], name: .[1], part: .[2], bytes: (.[3] | tonumber)}] as $all
		| def each($group): $all | map(select(.group == $group)) | group_by(.name)[];
		{
			$folder, bytes: ($all | bytes), $free,
			boxes: [each("box") | . as $parts | {name: .[0].name, bytes: bytes}
				+ ([("disk", "snapshots", "runs", "logins", "git", "other") as $part | {($part): ($parts | map(select(.part == $part)) | bytes)}] | add)],
			images: [each("image") | {id: .[0].name, bytes: bytes}],
			tasks: [each("task") | {id: .[0].name, bytes: bytes}],
			other: ([each("other")[]] | bytes),
			damaged: $ARGS.positional
		}' --args "${damaged[@]}" <<<"$lines"
}
