# Making a box's two disks, and checking that they can boot. lib/vm/disk-record.sh describes the system disk.
# state.qcow2 holds the harnesses' logins and conversations, and outlives a reset. In a locked box it holds all
# that the guest writes.

use base/records settings/kinds settings/read runtime/markers image/store vm/disk-record vm/libvirt

STATE_DISK_SIZE=16G
# The least that the setting "disk" can be. It then grows to that setting.
LOCKED_STATE_DISK_SIZE=4G

# disk_start_from_image ID: makes a new, empty layer on the image the active one.
disk_start_from_image() {
	local layer=$EPOCHSECONDS-$SRANDOM tree='{"version": 1}'
	if disk_exists; then tree=$(disk_query .); else rm -f -- "$BOX_DATA"/layers/*.qcow2; fi
	mkdir -p -- "$BOX_DATA/layers"
	qemu-img create -q -f qcow2 -F qcow2 -b "../../../images/$1/disk.qcow2" "$BOX_DATA/layers/$layer.qcow2" "${CONFIG[disk]}"
	sync -- "$BOX_DATA/layers/$layer.qcow2"
	tree=$(jq '.image = $image | .active = $layer | .layers[$layer] = {parent: null, image: $image, size: $size}' \
		--arg image "$1" --arg layer "$layer" --argjson size "${CONFIG[disk]}" <<<"$tree")
	disk_save "$tree"
}

disk_make_state() {
	local raw=$BOX_DATA/state.raw
	mkdir -p -- "$BOX_DATA"
	rm -f -- "$raw"
	if box_is_locked; then
		truncate -s "$LOCKED_STATE_DISK_SIZE" -- "$raw"
		mke2fs -q -t ext4 -b 4096 -L aibox-state -m 0 -J size=64 -E root_owner=0:0,lazy_itable_init=1,lazy_journal_init=1 "$raw"
	else
		truncate -s "$STATE_DISK_SIZE" -- "$raw"
		mke2fs -q -t ext4 -L aibox-state -m 0 -J size=16 -O ^resize_inode,sparse_super2 \
			-E root_owner=1000:1000,lazy_itable_init=1,lazy_journal_init=1 "$raw"
	fi
	qemu-img convert -f raw -O qcow2 "$raw" "$BOX_DATA/state.partial"
	rm -- "$raw"
	sync -- "$BOX_DATA/state.partial"
	mv -T -- "$BOX_DATA/state.partial" "$BOX_DATA/state.qcow2"
}

# Makes whichever of the two disks the box has never had, and repairs what can be. Needs config_load.
disk_create() {
	local image state=$BOX_DATA/state.qcow2
	if ! disk_exists; then
		[[ -s $state ]] || disk_make_state
		image_warn_damaged "${CONFIG[distro]}"
		image=$(image_newest "${CONFIG[distro]}") || die "there is no base image yet" "build it: aibox setup image"
		disk_start_from_image "$image"
	elif ! disk_record_has_copy; then
		disk_update .
	fi
	if [[ -s $state ]]; then return 0; fi
	if box_gets long-life; then warn "$(record_fault "$state"), so box '$BOX' gets a new one, without its logins and conversations"; fi
	disk_make_state
}

# disk_require_files [LAYER]: dies unless all that the layer (the active one by default) rests on is there.
disk_require_files() {
	local chain file
	disk_chain chain "${1-}"
	for file in "${chain[@]}"; do
		[[ -s $file ]] || die "$(record_fault "$file"), and the disk of box '$BOX' rests on it" \
			"go back to a snapshot from before it: $(box_command snapshot list)" "or start from a clean image: $(box_command box reset)"
	done
}

disk_refuse_shrinking() {
	local size
	disk_exists || return 0
	size=$(disk_size)
	((CONFIG[disk] < size)) || return 0
	die "the disk of box '$BOX' is $(human_size "$size"), and a disk cannot shrink to $(human_size "${CONFIG[disk]}")" \
		"keep its size: $(box_command config set disk "$((size >> 20))M")"
}

# QEMU does the growing, so that no unconfined program opens a layer that a guest's QEMU has written.
disk_grow_live() {
	marker_is_set grow-to || return 0
	local size
	size=$(marker_text grow-to)
	if marker_is_set locked; then
		virt_domain blockresize vdb "${size}B" || return
	else
		virt_domain blockresize vda "${size}B" && disk_update '.layers[.active].size = $size' --argjson size "$size" || return
	fi
	marker_clear grow-to
}
