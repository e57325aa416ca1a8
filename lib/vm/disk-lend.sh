# Giving another box a disk that starts as the current box's. It gets hard links to the layers that nobody writes any
# more, and while it has them those layers cannot be merged.

use base/free-space runtime/markers runtime/running vm/disk vm/disk-layers vm/disk-record vm/pause

# disk_lend_below BOX PARENT TOP ENTRY: links the chain from PARENT down, if there is one, and makes TOP that box's active
# layer. TOP's file is there already, and ENTRY is the layer of this box whose image and size it has.
disk_lend_below() {
	local chain=() tree
	[[ -z $2 ]] || disk_chain chain "$2"
	tree=$(disk_query '.layers as $all | (($parent | select(. != "")) // null) as $parent | {version, image: $all[$entry].image, active: $top,
		layers: ([{($top): ($all[$entry] + {$parent})}, ($parent | values | recurse($all[.].parent; . != null) | {(.): $all[.]})] | add)}' \
		--arg parent "$2" --arg top "$3" --arg entry "$4")
	(
		box_paths "$1"
		((${#chain[@]} == 0)) || ln -f -- "${chain[@]:0:${#chain[@]}-1}" "$BOX_DATA/layers/"
		disk_save "$tree"
		sync -- "$BOX_DATA"{,/layers}
	)
}

# disk_lend_begin BOX: it must have no disk yet.
disk_lend_begin() (
	box_paths "$1"
	if disk_exists; then die "box '$BOX' has a disk already"; fi
	mkdir -p -- "$BOX_DATA/layers"
)

# disk_lend_layer LAYER SIZE BOX
disk_lend_layer() {
	disk_lend_begin "$3"
	disk_make_layer "$DATA_DIR/boxes/$3" "$1" "$2"
	disk_lend_below "$3" "$1" "$DISK_NEW_LAYER" "$1"
}

# disk_lend SNAPSHOT BOX: an overlay on the snapshot's disk.
disk_lend() {
	local layer size
	disk_require_snapshot layer "$1"
	size=$(disk_query '.layers[$layer].size' --arg layer "$layer")
	disk_lend_layer "$layer" "$size" "$2"
}

# disk_lend_active BOX: an overlay on the disk as it is now. The current box goes on in a new layer, which is merged
# back once nothing else rests on the old one.
disk_lend_active() {
	local facts active size
	facts=$(disk_query '"\(.active) \(.layers[.active].size)"')
	read -r active size <<<"$facts"
	guest_prepare_freeze
	if vm_running; then marker_set switching; fi
	disk_add_layer "$active" "$size"
	guest_freeze
	vm_pause
	disk_switch
	vm_resume
	guest_thaw
	disk_lend_layer "$active" "$size" "$1"
}

# disk_lend_copy BOX: the disk as it is now, with a copy of the active layer, so that neither disk gets deeper.
# Pausing makes QEMU write out all that it holds.
disk_lend_copy() {
	local facts active parent file copy=$EPOCHSECONDS-$SRANDOM
	facts=$(disk_query '"\(.active) \(.layers[.active].parent // "")"')
	read -r active parent <<<"$facts"
	file=$DATA_DIR/boxes/$1/layers/$copy.qcow2
	disk_require_files
	disk_lend_begin "$1"
	require_free_space "$BOX_DATA" "$(disk_layer_bytes "$active")" "a copy of the disk of box '$BOX'"
	guest_prepare_freeze
	guest_freeze
	vm_pause
	cp --reflink=auto -- "$(disk_layer_file "$active")" "$file" || die "cannot write $file" "$FULL_DISK_ADVICE"
	vm_resume
	guest_thaw
	sync -- "$file"
	disk_lend_below "$1" "$parent" "$copy" "$active"
}
