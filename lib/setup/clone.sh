# Making a box that starts as a copy of another: its disk and its settings, but not its logins or its history.

use base/free-space settings/kinds settings/read vm/disk vm/disk-lend vm/disk-record box/change-settings
use history/begin setup/new-box

# clone_print_settings FROM SHARE: those of that box, for the current one. A folder, a port and a grant of a login or a
# server each belong to one box, so they stay behind.
clone_print_settings() {
	local draft=$BOX_DATA/settings.yaml from=$DATA_DIR/boxes/$1/setup key value values left=()
	cat -- "$CONFIG_DIR/boxes/$1.yaml" >"$draft"
	config_load '' "$draft"
	for key in services git apis mcp; do
		[[ ${CONFIG[$key.#]:-0} == 0 ]] || { draft_edit "$draft" unset "$key" && left+=("$key"); }
	done
	config_list values mounts
	for value in "${values[@]}"; do
		[[ ${CONFIG[mounts.$value.writable]} == true ]] || continue
		draft_edit "$draft" remove mounts "${CONFIG[mounts.$value.guest]}"
		left+=("the writable mount ${CONFIG[mounts.$value.host]}")
	done
	# Scripts that came with a box file go when their box does.
	if [[ -d $from ]]; then
		cp -RT -- "$from" "$BOX_DATA/setup"
		config_list values setup
		draft_edit "$draft" set setup "$(jq -nc '$ARGS.positional' --args "${values[@]/#"$from"/$BOX_DATA/setup}")"
	fi
	draft_edit "$draft" set share "$2"
	((${#left[@]} == 0)) || note "Of the settings of box '$1', these are left out:" "${left[@]}"
	cat -- "$draft"
	rm -- "$draft"
}

# clone_copy_disk NEW: in the box that is cloned. The new box gets its own copy of each layer, so that either box can
# merge or delete what it has.
clone_copy_disk() {
	local data=$DATA_DIR/boxes/$1 layer
	config_load
	history_begin
	require_free_space "$BOX_DATA" "$(du -sB1 -- "$BOX_DATA/layers" | cut -f 1)" "a copy of the disk of box '$BOX'"
	disk_lend_copy "$1"
	for layer in "$data"/layers/*.qcow2; do
		[[ $layer -ef $BOX_DATA/layers/${layer##*/} ]] || continue
		cp --reflink=auto -- "$layer" "$layer.copy"
		sync -- "$layer.copy"
		mv -fT -- "$layer.copy" "$layer"
	done
	if [[ -d $BOX_DATA/kernel ]]; then cp -RTl -- "$BOX_DATA/kernel" "$data/kernel"; fi
	history_end
}

clone_fill() {
	local new=$BOX
	mkdir -p -- "$BOX_DATA"
	config_locked config_replace "$BOX_CONFIG" planned clone_print_settings "$1" "$2"
	(box_paths "$1" && clone_copy_disk "$new")
	disk_make_state
	box_complete
}

# box_clone FROM SHARE: makes the current box. A clone that fails leaves nothing behind.
box_clone() {
	local new=$BOX
	box_paths "$1"
	[[ -f $BOX_CONFIG ]] || die "there is no box '$1'" 'see the boxes: aibox box list'
	box_gets long-life || die "box '$1' is a throw-away box" "clone the project's: aibox box list"
	disk_exists || die "box '$1' has no disk yet" "make it: $(box_command start)"
	box_paths "$new"
	box_make_or_remove "$2" clone_fill "$@"
}
