# shellcheck shell=bash
# Adding to and pruning the tree of layers in lib/disk.sh. "holds" in disk.json maps each snapshot
# to its layer. Every step leaves a tree that boots, so an interrupted one can simply be repeated.
# Only QEMU and a confined qemu-img open a layer, and they are told its whole chain.

use confined disk domain sandbox vm room

# libvirt refuses a chain of 200, and each layer slows the reading of what lies below it.
DISK_DEPTH_LIMIT=100

disk_layer_file() {
	printf '%s/layers/%s.qcow2' "$BOX_DATA" "$1"
}

# disk_write FILTER [JQ ARGUMENT...]: disk_update, safe from a power cut before anything relies on it.
disk_write() {
	{ disk_update "$@" && sync -- "$BOX_DATA"; } || die "cannot write $BOX_DATA/disk.json" "if the disk is full, free some space"
}

# disk_add_layer PARENT SIZE [FILTER [JQ ARGUMENT...]]: makes a new, empty layer the active one.
disk_add_layer() {
	local layer=$EPOCHSECONDS-$SRANDOM file
	file=$(disk_layer_file "$layer")
	# With -u, qemu-img does not open the parent.
	{ qemu-img create -q -u -f qcow2 -F qcow2 -b "$1.qcow2" "$file" "$2" && sync -- "$file" "${file%/*}"; } ||
		die "cannot make a layer in $BOX_DATA/layers" "if the disk is full, free some space"
	disk_write '.layers[$layer] = (.layers[$parent] | .parent = $parent) | .active = $layer | '"${3:-.}" \
		--arg layer "$layer" --arg parent "$1" "${@:4}"
	DISK_NEW_FILE=$file
}

# disk_hold SNAPSHOT: gives it the active layer. A running box writes there until disk_switch.
disk_hold() {
	local facts active size
	facts=$(disk_query '"\(.active) \(.layers[.active].size)"')
	read -r active size <<<"$facts"
	! vm_running || : >"$BOX_RUN/switching"
	disk_add_layer "$active" "$size" '.holds[$name] = $parent' --arg name "$1"
}

# Moves a running QEMU on to the layer that disk_hold added.
disk_switch() {
	[[ -e $BOX_RUN/switching ]] || return 0
	cat >"$BOX_RUN/switching" <<-END
		<domainsnapshot><disks>
		<disk name='vda' snapshot='external'><driver type='qcow2'/><source file='$(xml_text "$DISK_NEW_FILE")'/></disk>
		<disk name='vdb' snapshot='no'/><disk name='vdc' snapshot='no'/>
		</disks></domainsnapshot>
	END
	{ sandbox_open_layers "$DISK_NEW_FILE" &&
		virt_domain snapshot-create "$BOX_RUN/switching" --disk-only --no-metadata --reuse-external --atomic >/dev/null; } ||
		die "box '$BOX' could not move on to a new layer of its disk" "restart it: $(box_command restart)"
	sandbox_close_layers "$DISK_NEW_FILE"
	rm -- "$BOX_RUN/switching"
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
	[[ -e $BOX_RUN/switching ]] || return 0
	active=$(disk_query .active)
	DISK_NEW_FILE=$(disk_layer_file "$active")
	if ! vm_running || disk_in_use "$active"; then
		sandbox_close_layers "$DISK_NEW_FILE"
		rm -f -- "$BOX_RUN/switching"
	fi
	disk_switch
}

disk_check_depth() {
	local files=("$BOX_DATA"/layers/*.qcow2)
	((${#files[@]} < DISK_DEPTH_LIMIT)) || disk_chain files
	((${#files[@]} <= DISK_DEPTH_LIMIT)) ||
		die "the disk of box '$BOX' rests on $DISK_DEPTH_LIMIT snapshots, which is the limit" \
			"delete some: $(box_command snapshot list)"
}

# disk_return_to SNAPSHOT: the box must be stopped.
disk_return_to() {
	local facts layer size
	facts=$(disk_query '.holds[$name] as $layer | "\($layer) \(.layers[$layer].size)"' --arg name "$1")
	read -r layer size <<<"$facts"
	disk_add_layer "$layer" "$size" '.image = .layers[$layer].image'
}

# disk_lend SNAPSHOT BOX: gives a box that has no disk yet an overlay on the snapshot's. It gets hard
# links to the layers, and while it has them the snapshot cannot be deleted, nor its layers merged.
disk_lend() {
	local layer chain tree size
	layer=$(disk_query '.holds[$name]' --arg name "$1")
	size=$(disk_query '.layers[$layer].size' --arg layer "$layer")
	disk_chain chain "$layer"
	tree=$(disk_query '.layers as $all | {version, image: $all[$layer].image,
		layers: [$layer | recurse($all[.].parent; . != null) | {(.): $all[.]}] | add}' --arg layer "$layer")
	(
		box_paths "$2"
		[[ ! -e $BOX_DATA/disk.json ]] || die "box '$BOX' has a disk already"
		mkdir -p -- "$BOX_DATA/layers"
		ln -f -- "${chain[@]:0:${#chain[@]}-1}" "$BOX_DATA/layers/"
		write_file "$BOX_DATA/disk.json" printf '%s\n' "$tree"
		disk_add_layer "$layer" "$size"
	)
}

# disk_borrowers LAYER: the other boxes that have it.
disk_borrowers() {
	local file
	for file in "$DATA_DIR"/boxes/*/layers/"$1".qcow2; do
		file=${file%/layers/*}
		[[ $file == "$BOX_DATA" ]] || printf '%s\n' "${file##*/}"
	done
}

# disk_commit LAYER: copies it into its parent, which it hides meanwhile, so no box sees a change.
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

# disk_rename_parent LAYER PARENT: we never read the header, but "qemu-img check" does.
disk_rename_parent() {
	confined --write "$(disk_layer_file "$1")" /layer -- qemu-img rebase -u -f qcow2 -F qcow2 -b "$2.qcow2" /layer
}

# A merge may need as much again as the child takes, and a host disk that fills up stops the box.
disk_has_room_for() {
	(($(stat -c '%b * %B' -- "$(disk_layer_file "$1")") < $(free_bytes "$BOX_DATA") * 9 / 10))
}

# disk_commit_live PARENT CHILD GRANDCHILD...: QEMU also writes the parent's name into the layer above.
disk_commit_live() {
	local layer files=("$(disk_layer_file "$1")")
	for layer in "${@:3}"; do
		! disk_in_use "$layer" || files+=("$(disk_layer_file "$layer")")
	done
	sandbox_open_layers "${files[@]}" &&
		VIRT_SECONDS=3600 virt_domain blockcommit vda --top "$(disk_layer_file "$2")" --base "${files[0]}" --wait >/dev/null &&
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
	! vm_running || sandbox_close_layers "$(disk_layer_file "$(disk_query .active)")"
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
	! vm_running || running=true
	# A running box's active layer has to wait until a snapshot or a stop ends the writing to it.
	candidates=$(disk_query '. as $disk | def children: . as $id | [$disk.layers | to_entries[] | select(.value.parent == $id).key];
		(.layers | keys) - [.active, .holds[]] | .[] | [.] + children | select(length == 2) |
		select(($running and .[1] == $disk.active) | not) | . + (.[1] | children) | join(" ")' --argjson running "$running") || exit
	while read -ra words; do
		[[ ${words[0]-} && -z $(disk_borrowers "${words[0]}") ]] || continue
		if ! disk_has_room_for "${words[1]}"; then
			warn "there is too little space to merge two layers of the disk of box '$BOX'" 'free some; the next deletion tries again'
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
	local names=("$BOX_DATA"/history/snapshots/*.json) needed file
	[[ -f $BOX_DATA/disk.json ]] || return 0
	disk_finish_switch
	names=("${names[@]##*/}")
	local prune='($names / " ") as $names | .holds = (.holds // {} | with_entries(select(.key + ".json" | IN($names[])))) |
		.layers as $all | .layers = ([.active, .holds[] | recurse($all[.].parent; . != null) | {(.): $all[.]}] | add)'
	needed=$(disk_query "$prune"' | .layers | keys | map("/\(.).qcow2/") | add' --arg names "${names[*]}") || exit
	[[ $needed == /* ]] || die "$BOX_DATA/disk.json names no layer"
	# The files go first, since a full disk has no room for the new disk.json until they have.
	sync -- "$BOX_DATA"
	for file in "$BOX_DATA"/layers/*.qcow2; do
		[[ $needed == *"/${file##*/}/"* ]] || rm -f -- "$file"
	done
	disk_write "$prune" --arg names "${names[*]}"
	while disk_merge_one; do :; done
}
