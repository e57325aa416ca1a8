# shellcheck shell=bash
# A box's disks. The system disk is a tree of qcow2 layers on a base image, and only the active
# layer is ever written. BOX_DATA/disk.json describes the tree, and one rename changes it:
#
#   {"version": 1, "image": ID, "active": LAYER, "layers": {LAYER: {"parent": LAYER|null, "image": ID, "size": BYTES}}}
#
# disk.copy.json says the same, since without it the layers could not be put together again.
# state.qcow2 holds the harnesses' logins and conversations, and outlives a reset.

use settings/boxes settings/read image/store base/records base/free-space vm/libvirt

STATE_DISK_SIZE=16G
# A layer's header and tables. The first write takes it past this.
DISK_BLANK_LAYER_BYTES=$((256 << 10))

# Whether the box has had a system disk. Its layers tell too, since disk.json may be lost. One blank layer is only what
# an interrupted disk_create left.
disk_exists() {
	local layers=("$BOX_DATA"/layers/*.qcow2)
	if [[ -e $BOX_DATA/disk.json || -e $BOX_DATA/disk.copy.json ]] || ((${#layers[@]} > 1)); then return 0; fi
	((${#layers[@]} == 1)) && (($(stat -c %s -- "${layers[0]}") > DISK_BLANK_LAYER_BYTES))
}

disk_layer_file() {
	printf '%s/layers/%s.qcow2' "$BOX_DATA" "$1"
}

# disk_read FILE FILTER [JQ ARGUMENT...]: fails, with no message, unless the file describes a disk.
disk_read() {
	jq -rn "${@:3}" 'input | if .version == 1 and .layers[.active].image then . else error("damaged") end | '"$2" "$1" 2>/dev/null
}

# disk_query FILTER [JQ ARGUMENT...]
disk_query() {
	disk_read "$BOX_DATA/disk.json" "$@" && return 0
	disk_repair
	disk_read "$BOX_DATA/disk.json" "$@" || die "cannot read $BOX_DATA/disk.json"
}

# The copy is of use only if it names the very layers that are there: an older one would have the guest write below a newer layer.
disk_copy_is_current() {
	local layers=("$BOX_DATA"/layers/*.qcow2)
	[[ $(disk_read "$BOX_DATA/disk.copy.json" '[.layers | keys[] + ".qcow2"] | sort | join(" ")') == "${layers[*]##*/}" ]]
}

# Puts the copy in the place of a disk.json that is damaged or missing, or dies.
disk_repair() {
	local file=$BOX_DATA/disk.json fault
	! disk_read "$file" empty || return 0
	fault=$(record_fault "$file")
	! record_is_newer "$file" || die "$fault" 'update this one: aibox update scripts'
	disk_copy_is_current || die "$fault, so the layers of the disk of box '$BOX' cannot be put together; none was changed" \
		'bring that file back from a backup' \
		"or set the disk aside, for a new one: mkdir $(quoted "$BOX_DATA/aside") && mv $(quoted "$BOX_DATA")/{layers,disk.*} $(quoted "$BOX_DATA/aside")"
	write_file "$file" cat -- "$BOX_DATA/disk.copy.json"
	warn "$fault, so it was put back from its copy"
}

# disk_save TEXT: the copy goes first, so that it is never the older of the two.
disk_save() {
	local file
	for file in "$BOX_DATA"/disk.{copy.json,json}; do
		write_file "$file" printf '%s\n' "$1"
	done
}

# disk_update FILTER [JQ ARGUMENT...]
disk_update() {
	local text
	text=$(disk_query "$@") || exit
	disk_save "$text"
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
	truncate -s "$STATE_DISK_SIZE" -- "$raw"
	mke2fs -q -t ext4 -L aibox-state -m 0 -J size=16 -O ^resize_inode,sparse_super2 \
		-E root_owner=1000:1000,lazy_itable_init=1,lazy_journal_init=1 "$raw"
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
	elif ! cmp -s -- "$BOX_DATA"/disk.{json,copy.json}; then
		disk_update .
	fi
	[[ ! -s $state ]] || return 0
	# A task's box or an opened snapshot has a system disk first.
	box_is_task || box_is_sealed || warn "$(record_fault "$state"), so box '$BOX' gets a new one, without its logins and conversations"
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

disk_size() {
	disk_query '.layers[.active].size'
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
	[[ -f $BOX_RUN/grow-to ]] || return 0
	local size
	size=$(<"$BOX_RUN/grow-to")
	virt_domain blockresize vda "${size}B" && disk_update '.layers[.active].size = $size' --argjson size "$size" &&
		rm -- "$BOX_RUN/grow-to"
}
