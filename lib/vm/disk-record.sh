# The record of a box's system disk. That disk is a tree of qcow2 layers on a base image, and only the active
# layer is ever written. BOX_DATA/disk.json describes the tree, and one rename changes it:
#
#   {"version": 1, "image": ID, "active": LAYER, "layers": {LAYER: {"parent": LAYER|null, "image": ID, "size": BYTES}}}
#
# disk.copy.json says the same, since without it the layers could not be put together again.
# "holds", if it is there, maps each snapshot to its layer. With "locked": true, no layer is written any more.

use base/records settings/kinds image/store

# A layer's header and tables. The first write takes it past this.
DISK_BLANK_LAYER_BYTES=$((256 << 10))

disk_record_file() {
	printf '%s' "$BOX_DATA/disk.json"
}

disk_has_record() {
	[[ -e $BOX_DATA/disk.json ]]
}

disk_record_is_whole() {
	disk_read "$BOX_DATA/disk.json" empty
}

disk_record_has_copy() {
	cmp -s -- "$BOX_DATA"/disk.{json,copy.json}
}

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
	if disk_read "$file" empty; then return 0; fi
	fault=$(record_fault "$file")
	if record_is_newer "$file"; then die "$fault" 'update this one: aibox update scripts'; fi
	disk_copy_is_current || die "$fault, so the layers of the disk of box '$BOX' cannot be put together; none was changed" \
		'bring that file back from a backup' \
		"or set the disk aside, for a new one: mkdir $(quoted "$BOX_DATA/aside") && mv $(quoted "$BOX_DATA")/{layers,disk.*} $(quoted "$BOX_DATA/aside")"
	write_file "$file" cat -- "$BOX_DATA/disk.copy.json"
	warn "$fault, so it was put back from its copy"
}

# disk_save TEXT: the copy is written first, so that after a crash it is never older than the record that it may
# replace.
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

disk_is_locked() {
	box_is_locked && [[ $(disk_query .locked) == true ]]
}

# For good. The box must be stopped.
disk_lock() {
	sync -- "$(disk_layer_file "$(disk_active_layer)")"
	disk_write '.locked = true'
}

# The size that the setting "disk" stands for. A locked box writes only its state disk, whose qcow2 header has its size.
disk_size() {
	if [[ -s $BOX_DATA/state.qcow2 ]] && disk_is_locked; then
		od -An -j 24 -N 8 -t u8 --endian=big -- "$BOX_DATA/state.qcow2" | tr -d ' '
	else
		disk_query '.layers[.active].size'
	fi
}

# disk_write FILTER [JQ ARGUMENT...]: disk_update, safe from a power cut before anything relies on it.
disk_write() {
	disk_update "$@"
	sync -- "$BOX_DATA" || die "cannot write $BOX_DATA/disk.json" "$FULL_DISK_ADVICE"
}

# The snapshots that have a layer, one a line. It is silent about a damaged record, which the disk's own commands
# report.
disk_snapshot_names() {
	[[ ! -f $BOX_DATA/disk.json ]] || disk_read "$BOX_DATA/disk.json" '.holds // {} | keys[]' || true
}

# disk_image [LAYER]: the image that it rests on, by default the active layer.
# shellcheck disable=SC2120 # The argument is optional.
disk_image() {
	disk_query '.layers[($layer | select(. != "")) // .active].image' --arg layer "${1-}"
}

disk_active_layer() {
	disk_query .active
}

# disk_layer_of_snapshot NAME: prints nothing if it has none.
disk_layer_of_snapshot() {
	disk_query '.holds[$name] // empty' --arg name "$1"
}

# The layers that the disk rests on and no snapshot has, one a line. Fails if the record cannot be read.
disk_own_layers() {
	disk_read "$BOX_DATA/disk.json" '.layers as $all | [.active | recurse($all[.].parent; . != null)] - [.holds[]?] | .[]'
}

# disk_images_of DATA_FOLDER: those that any layer of that box rests on, one a line. Fails, with a warning, if that is unknown.
disk_images_of() {
	local layers=("$1"/layers/*.qcow2)
	[[ -e $1/disk.json ]] || ((${#layers[@]})) || return 0
	jq -ern 'input | select(.version == 1).layers[].image' "$1/disk.json" 2>/dev/null && return 0
	warn "$(record_fault "$1/disk.json"), so every image is kept"
	return 1
}

# The space that each snapshot's layer takes, as a JSON object.
disk_snapshot_sizes() {
	local files=("$BOX_DATA"/layers/*.qcow2) sizes=
	if ! disk_exists || ! (disk_repair); then
		echo '{}'
		return
	fi
	sizes=$(cd "$BOX_DATA/layers" && stat -c '"%n":[%b,%B],' -- "${files[@]##*/}" 2>/dev/null) || true
	disk_query '.holds // {} | map_values($sizes[. + ".qcow2"] // [0, 0] | .[0] * .[1]) | tojson' --argjson sizes "{${sizes%,}}"
}
