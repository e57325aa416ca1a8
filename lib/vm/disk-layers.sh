# Adding to and pruning the tree of layers in lib/vm/disk-record.sh.
# Every step leaves a tree that boots, so an interrupted one can simply be repeated.
# Only QEMU and a confined qemu-img open a layer, and they are told its whole chain.

use base/confined base/free-space settings/kinds runtime/markers runtime/running vm/disk vm/disk-record vm/domain vm/libvirt
use vm/qemu-access

# libvirt refuses a chain of 200, and each layer slows the reading of what lies below it.
DISK_DEPTH_LIMIT=100

# disk_make_layer DATA_FOLDER PARENT SIZE: an empty file, which no record names yet. Sets DISK_NEW_LAYER and DISK_NEW_FILE.
disk_make_layer() {
	DISK_NEW_LAYER=$EPOCHSECONDS-$SRANDOM
	DISK_NEW_FILE=$1/layers/$DISK_NEW_LAYER.qcow2
	# With -u, qemu-img does not open the parent, which a guest has written.
	{ qemu-img create -q -u -f qcow2 -F qcow2 -b "$2.qcow2" "$DISK_NEW_FILE" "$3" && sync -- "$DISK_NEW_FILE" "$1/layers"; } ||
		die "cannot make a layer in $1/layers" "$FULL_DISK_ADVICE"
}

# disk_add_layer PARENT SIZE [FILTER [JQ ARGUMENT...]]: makes a new, empty layer the active one.
disk_add_layer() {
	disk_make_layer "$BOX_DATA" "$1" "$2"
	disk_write '.layers[$layer] = (.layers[$parent] | .parent = $parent) | .active = $layer | '"${3:-.}" \
		--arg layer "$DISK_NEW_LAYER" --arg parent "$1" "${@:4}"
}

# disk_give_to_snapshot SNAPSHOT: the active layer becomes that snapshot's, and a new one is added on top. A running box
# goes on writing to the old one until disk_switch. If the snapshot's record is never written, the next collection takes
# the layer back. The caller checks the depth, unless it is about to leave the new layer.
disk_give_to_snapshot() {
	local facts active size
	if box_is_locked; then
		die "box '$BOX' is locked: its system cannot change, and a snapshot would not hold its home or its clone" \
			'to keep its work, fetch it: aibox workspace fetch NAME, or: aibox tasks fetch ID'
	fi
	facts=$(disk_query '"\(.active) \(.layers[.active].size)"')
	read -r active size <<<"$facts"
	: >"$BOX_DATA/history/snapshots/$1.dropped" || die "cannot write in $BOX_DATA/history" "$FULL_DISK_ADVICE"
	if vm_running; then marker_set switching; fi
	disk_add_layer "$active" "$size" '.holds[$name] = $parent' --arg name "$1"
}

# disk_require_snapshot VARIABLE SNAPSHOT: a layer that a new one can rest on, or it dies.
disk_require_snapshot() {
	local snapshot_layer
	snapshot_layer=$(disk_layer_of_snapshot "$2")
	[[ -n $snapshot_layer ]] || die "the disk of snapshot '$2' is gone from $(disk_record_file)" \
		"its files may be left: $(box_command snapshot revert "$2" --share-only)"
	disk_require_files "$snapshot_layer"
	disk_check_depth "$snapshot_layer"
	printf -v "$1" '%s' "$snapshot_layer"
}

# Moves a running QEMU on to the layer that disk_give_to_snapshot added.
disk_switch() {
	marker_is_set switching || return 0
	cat >"$BOX_RUN/switch.xml" <<-END
		<domainsnapshot><disks>
		<disk name='vda' snapshot='external'><driver type='qcow2'/><source file='$(xml_text "$DISK_NEW_FILE")'/></disk>
		<disk name='vdb' snapshot='no'/><disk name='vdc' snapshot='no'/>
		</disks></domainsnapshot>
	END
	{ sandbox_open_layers "$DISK_NEW_FILE" &&
		virt_domain snapshot-create "$BOX_RUN/switch.xml" --disk-only --no-metadata --reuse-external --atomic >/dev/null; } ||
		die "box '$BOX' could not move on to a new layer of its disk" "restart it: $(box_command restart)"
	sandbox_close_layers "$DISK_NEW_FILE"
	marker_clear switching
}

# disk_in_use LAYER: whether the running QEMU has it open.
disk_in_use() {
	local xml
	vm_running || return 1
	xml=$(virt_domain dumpxml) || die "libvirt does not answer for box '$BOX'" "restart it: $(box_command restart)"
	[[ $xml == *"/$1.qcow2'"* ]]
}

disk_finish_switch() {
	local active
	marker_is_set switching || return 0
	active=$(disk_active_layer)
	DISK_NEW_FILE=$(disk_layer_file "$active")
	if ! vm_running || disk_in_use "$active"; then
		sandbox_close_layers "$DISK_NEW_FILE"
		marker_clear switching
	fi
	disk_switch
}

# disk_depth [LAYER]: how many layers lie between the guest and the image.
disk_depth() {
	local chain
	disk_chain chain "${1-}"
	echo "$((${#chain[@]} - 1))"
}

# disk_check_depth [LAYER]: dies unless another layer can rest on it, by default on the active one.
disk_check_depth() {
	local files=("$BOX_DATA"/layers/*.qcow2) depth
	((${#files[@]} >= DISK_DEPTH_LIMIT)) || return 0
	depth=$(disk_depth "${1-}")
	((depth < DISK_DEPTH_LIMIT)) ||
		die "the disk of box '$BOX' rests on $DISK_DEPTH_LIMIT snapshots, which is the limit" \
			"delete some: $(box_command snapshot list)"
}

# disk_return_to SNAPSHOT: the box must be stopped.
disk_return_to() {
	local layer size
	disk_require_snapshot layer "$1"
	size=$(disk_query '.layers[$layer].size' --arg layer "$layer")
	disk_add_layer "$layer" "$size" '.image = .layers[$layer].image'
}

# disk_borrowers LAYER: the other boxes that have that very file. A clone has a copy of the same name.
disk_borrowers() {
	local file
	for file in "$DATA_DIR"/boxes/*/layers/"$1".qcow2; do
		[[ $file -ef $BOX_DATA/layers/$1.qcow2 ]] || continue
		file=${file%/layers/*}
		[[ $file == "$BOX_DATA" ]] || printf '%s\n' "${file##*/}"
	done
}

# disk_commit LAYER: copies its data into its parent. Until the record changes, the layer still covers all that is
# written there, so an interruption changes nothing that a box sees.
disk_commit() {
	local chain index files=() node=null access
	disk_chain chain "$1"
	for ((index = ${#chain[@]} - 1; index >= 0; index--)); do
		if ((index < 2)); then access=--write; else access=--read; fi
		files+=("$access" "${chain[index]}" "/layers/$index")
		node='{"driver":"qcow2","file":{"driver":"file","filename":"/layers/'$index'"},"backing":'$node'}'
	done
	confined "${files[@]}" -- qemu-img commit -q -d "json:$node" && sync -- "${chain[1]}"
}

# disk_rename_parent LAYER PARENT: corrects the backing file in the layer's header. aibox never reads that, but tools
# such as "qemu-img check" do.
disk_rename_parent() {
	confined --write "$(disk_layer_file "$1")" /layer -- qemu-img rebase -u -f qcow2 -F qcow2 -b "$2.qcow2" /layer
}

disk_layer_bytes() {
	echo "$(($(stat -c '%b * %B' -- "$(disk_layer_file "$1")")))"
}

# A merge may need as much again as the child takes, and a host disk that fills up stops the box.
disk_has_room_for() {
	(($(disk_layer_bytes "$1") < $(free_bytes "$BOX_DATA") * 9 / 10))
}

# disk_commit_live PARENT CHILD GRANDCHILD...: QEMU also writes the parent's name into the layer above.
disk_commit_live() {
	local layer files=("$(disk_layer_file "$1")")
	for layer in "${@:3}"; do
		if disk_in_use "$layer"; then files+=("$(disk_layer_file "$layer")"); fi
	done
	sandbox_open_layers "${files[@]}" &&
		virt_domain --seconds 3600 blockcommit vda --top "$(disk_layer_file "$2")" --base "${files[0]}" --wait >/dev/null &&
		! disk_in_use "$2"
}

# disk_merge PARENT CHILD GRANDCHILD...: the parent's file takes over from its only child.
disk_merge() {
	local layer status=0
	if disk_in_use "$2"; then
		disk_commit_live "$@" || status=$?
	elif ! disk_in_use "$1"; then
		disk_commit "$2" || status=$?
	fi
	if vm_running; then sandbox_close_layers "$(disk_layer_file "$(disk_active_layer)")"; fi
	((status == 0)) || return "$status"
	for layer in "${@:3}"; do
		disk_in_use "$layer" || disk_rename_parent "$layer" "$1" || return
	done
	disk_write '.layers[$parent].size = .layers[$child].size | del(.layers[$child]) |
		(.active, .holds[], .layers[].parent) |= if . == $child then $parent else . end' --arg parent "$1" --arg child "$2"
	rm -f -- "$(disk_layer_file "$2")"
}

# Merges one layer that no snapshot holds, if there is one that can be.
disk_merge_one() {
	local candidates words running=false
	if vm_running; then running=true; fi
	# A running box's active layer has to wait until a snapshot or a stop ends the writing to it.
	candidates=$(disk_query '. as $disk | def children: . as $id | [$disk.layers | to_entries[] | select(.value.parent == $id).key];
		(.layers | keys) - [.active, .holds[]] | .[] | [.] + children | select(length == 2) |
		select(($running and .[1] == $disk.active) | not) | . + (.[1] | children) | join(" ")' --argjson running "$running") || exit
	while read -ra words; do
		[[ ${words[0]-} && -z $(disk_borrowers "${words[0]}") ]] || continue
		if ! disk_has_room_for "${words[1]}"; then
			warn "there is too little space to merge two layers of the disk of box '$BOX'" "$FULL_DISK_ADVICE" 'the next deletion tries again'
			break
		fi
		disk_merge "${words[@]}" </dev/null && return 0
		warn "two layers of the disk of box '$BOX' could not be merged; nothing is lost, and the next deletion tries again"
		break
	done <<<"$candidates"
	return 1
}

# Removes the layers that nothing refers to, and shortens the chains. Needs lock_box.
disk_collect() {
	local dropped=("$BOX_DATA"/history/snapshots/*.dropped) names=() needed file
	if ! disk_exists; then
		rm -f -- "${dropped[@]}"
		return
	fi
	# If the disk's record is beyond repair, the disk is left alone, and the history of files goes on working.
	(disk_repair) || return 0
	disk_finish_switch
	for file in "${dropped[@]}"; do [[ -e ${file%.dropped}.json ]] || names+=("${file##*/}"); done
	local prune='($names / " ") as $names | .holds = (.holds // {} | with_entries(select(.key + ".dropped" | IN($names[]) | not))) |
		.layers as $all | .layers = ([.active, .holds[] | recurse($all[.].parent; . != null) | {(.): $all[.]}] | add)'
	needed=$(disk_query "$prune"' | .layers | keys | map("/\(.).qcow2/") | add' --arg names "${names[*]}") || exit
	[[ $needed == /* ]] || die "$(disk_record_file) names no layer"
	# The files go first, since a full disk has no room for the new disk.json until they have.
	sync -- "$BOX_DATA"
	for file in "$BOX_DATA"/layers/*.qcow2; do
		[[ $needed == *"/${file##*/}/"* ]] || rm -f -- "$file"
	done
	disk_write "$prune" --arg names "${names[*]}"
	rm -f -- "${dropped[@]}"
	while disk_merge_one; do :; done
}
