# shellcheck shell=bash
# A box's disks. The system disk is a tree of qcow2 layers on a base image, and only the active
# layer is ever written. BOX_DATA/disk.json describes the tree, and one rename changes it:
#
#   {"version": 1, "image": ID, "active": LAYER, "layers": {LAYER: {"parent": LAYER|null, "image": ID, "size": BYTES}}}
#
# state.qcow2 holds the harnesses' logins and conversations, and outlives a reset.

use box config image virt

STATE_DISK_SIZE=16G

disk_exists() {
	[[ -f $BOX_DATA/disk.json && -f $BOX_DATA/state.qcow2 ]]
}

# disk_query FILTER [JQ ARGUMENT...]
disk_query() {
	jq -r "${@:2}" 'if .version == 1 then . else error("it was written by a newer aibox") end | '"$1" "$BOX_DATA/disk.json" ||
		die "cannot read $BOX_DATA/disk.json" "if a newer aibox wrote it, update this one"
}

# disk_update FILTER [JQ ARGUMENT...]
disk_update() {
	write_file "$BOX_DATA/disk.json" disk_query "$@"
}

# disk_chain ARRAY [LAYER]: the files from that layer (the active one by default) down to its image.
disk_chain() {
	local chain_text
	chain_text=$(disk_query '.layers as $layers | [($layer | select(. != "")) // .active | recurse($layers[.].parent; . != null)] |
		"\($box)/layers/\(.[]).qcow2", "\($images)/\($layers[.[-1]].image)/disk.qcow2"' \
		--arg layer "${2-}" --arg box "$BOX_DATA" --arg images "$IMAGES_DIR")
	mapfile -t "$1" <<<"$chain_text"
}

# disk_start_from_image ID: makes a new, empty layer on the image the active one.
disk_start_from_image() {
	local layer=$EPOCHSECONDS-$SRANDOM
	mkdir -p -- "$BOX_DATA/layers"
	qemu-img create -q -f qcow2 -F qcow2 -b "../../../images/$1/disk.qcow2" "$BOX_DATA/layers/$layer.qcow2" "${CONFIG[disk]}"
	sync -- "$BOX_DATA/layers/$layer.qcow2"
	local change=('.image = $image | .active = $layer | .layers[$layer] = {parent: null, image: $image, size: $size}'
		--arg image "$1" --arg layer "$layer" --argjson size "${CONFIG[disk]}")
	if [[ -f $BOX_DATA/disk.json ]]; then
		disk_update "${change[@]}"
	else
		write_file "$BOX_DATA/disk.json" jq -n "{version: 1} | ${change[0]}" "${change[@]:1}"
	fi
}

disk_make_state() {
	local raw=$BOX_DATA/state.raw
	mkdir -p -- "$BOX_DATA"
	rm -f -- "$raw"
	truncate -s "$STATE_DISK_SIZE" -- "$raw"
	mke2fs -q -t ext4 -L aibox-state -m 0 -J size=16 -O ^resize_inode,sparse_super2 \
		-E root_owner=1000:1000,lazy_itable_init=1,lazy_journal_init=1 "$raw"
	qemu-img convert -f raw -O qcow2 "$raw" "$BOX_DATA/state.partial"
	rm -- "$raw"
	sync -- "$BOX_DATA/state.partial"
	mv -T -- "$BOX_DATA/state.partial" "$BOX_DATA/state.qcow2"
}

# Makes whichever of the two disks is missing. Needs config_load.
disk_create() {
	local image
	[[ -f $BOX_DATA/state.qcow2 ]] || disk_make_state
	[[ ! -f $BOX_DATA/disk.json ]] || return 0
	image=$(image_newest "${CONFIG[distro]}") || die "there is no base image yet" "build it: aibox setup image"
	disk_start_from_image "$image"
}

disk_size() {
	disk_query '.layers[.active].size'
}

disk_refuse_shrinking() {
	local size
	[[ -f $BOX_DATA/disk.json ]] || return 0
	size=$(disk_size)
	((CONFIG[disk] < size)) || return 0
	die "the disk of box '$BOX' is $(human_size "$size"), and a disk cannot shrink to $(human_size "${CONFIG[disk]}")" \
		"keep its size: $(box_command config set disk "$((size >> 20))M")"
}

# QEMU does the growing, so that no unconfined program opens a layer that a guest's QEMU has written.
disk_grow_live() {
	[[ -f $BOX_RUN/grow-to ]] || return 0
	local size
	size=$(<"$BOX_RUN/grow-to")
	virt_domain blockresize vda "${size}B" && disk_update '.layers[.active].size = $size' --argjson size "$size" &&
		rm -- "$BOX_RUN/grow-to"
}
