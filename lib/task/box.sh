# A task's throw-away box.

use settings/harness settings/kinds settings/read image/store vm/disk vm/disk-layers vm/disk-lend vm/disk-record
use vm/link keys/token-usage box/change-settings box/lifecycle history/begin history/snapshot history/snapshot-open history/store
use task/git task/record

TASK_COPY_BYTES=$((16 << 20))
# Tasks leave the user some layers for snapshots and reverts.
TASK_SPARED_LAYERS=20

# Copies the project's settings and timed rules to the current box, the task's. lib/settings/kinds.sh says
# which of them it does not get. A bare image is spared the install of agents that will not run.
task_box_copy_settings() {
	local draft=$BOX_DATA/settings.yaml rules=$DATA_DIR/boxes/${TASK[box]}/timed-rules name names harnesses=''
	local -A CONFIG=()
	: >"$BOX_DATA/settings.copied"
	cat -- "$CONFIG_DIR/boxes/${TASK[box]}.yaml" >"$draft"
	config_load "$GLOBAL_CONFIG" "$draft"
	config_list names harnesses
	for name in "${names[@]}"; do
		[[ -e $BOX_DATA/bare && $name != docker && $name != "${TASK[harness]}" ]] || harnesses+=${harnesses:+,}$name
	done
	harness_is_wanted "${TASK[harness]}" || harnesses+=${harnesses:+,}${TASK[harness]}
	draft_edit "$draft" set share none
	draft_edit "$draft" set harnesses "[$harnesses]"
	if [[ -f $rules ]]; then write_file "$BOX_DATA/timed-rules" cat -- "$rules"; fi
	write_file "$BOX_CONFIG" cat -- "$draft"
}

# Lets a running task follow a change to its project's allow list or cap. A faulty file changes nothing.
task_box_follow_settings() {
	local copied=$BOX_DATA/settings.copied status
	[[ $CONFIG_DIR/boxes/${TASK[box]}.yaml -nt $copied || $DATA_DIR/boxes/${TASK[box]}/timed-rules -nt $copied ]] || return 0
	use box/apply-settings
	attempt status task_box_copy_settings
	((status != 0)) || attempt status live_apply
	((status == 0)) || warn "the task keeps its earlier settings"
}

# A snapshot costs the project's disk a layer, which cannot be merged while any later task stands on it. So a task gets
# a copy of the top layer instead, if little was written since the last task's snapshot or if the disk is deep already.
task_box_lend_disk() {
	local below depth bytes
	below=$(disk_snapshots_below_active)
	disk_require_files
	depth=$(disk_depth) bytes=$(disk_layer_bytes "$(disk_active_layer)")
	if ((depth >= DISK_DEPTH_LIMIT - TASK_SPARED_LAYERS)) || { [[ $'\n'$below == *$'\n'task-* ]] && ((bytes <= TASK_COPY_BYTES)); }; then
		disk_lend_copy "$TASK_BOX"
		return
	fi
	snapshot_take _ "$TASK_BOX" task --disk-only
	disk_lend "$TASK_BOX" "$TASK_BOX"
}

# task_box_make CLEAN: called in the project's box, after config_load, task_load and task_open_repository.
task_box_make() {
	local data=$DATA_DIR/boxes/$TASK_BOX
	kind_make_task "$data"
	write_file "$data/clone" task_describe_clone
	if $1 || ! disk_exists; then
		image_newest "${CONFIG[distro]}" >/dev/null || die 'there is no base image yet' 'build it: aibox setup image'
		: >"$data/bare"
	else
		history_begin
		task_box_lend_disk
		if [[ -d $BOX_DATA/kernel ]]; then cp -RTl -- "$BOX_DATA/kernel" "$data/kernel"; fi
		history_end
	fi
	(
		box_paths "$TASK_BOX"
		usage_charge_to "${TASK[box]}" "$TASK_ID" "${TASK[tokens]}"
		task_box_copy_settings
	)
}

# Takes the network and the model from the current box for good, also while it runs.
task_box_seal() {
	box_gets door-sockets || return 0
	use box/forwards
	# It keeps the settings that it has: the user's files may be in the middle of an edit.
	[[ -v 'CONFIG[memory]' ]] || config_load
	write_file "$BOX_CONFIG" open_print_config "$TASK_BOX"
	kind_seal "$BOX_DATA" true
	if link_is_up; then forwards_sync; fi
	# This ends the connections that are open.
	process_stop tunnel/proxy
	process_stop tunnel/broker
}

# Deletes the current box's snapshots that were taken for tasks and that no task stands on any more.
task_release_snapshots() {
	local name names taken=("$BOX_DATA"/history/snapshots/task-*.json)
	((${#taken[@]})) || return 0
	config_load
	history_begin
	names=$(history_query snapshots '.[] | select(.origin == "task").name')
	for name in $names; do snapshot_drop_unless_borrowed "$name"; done
	history_collect
	history_end
}

# task_box_remove [PROJECT_BOX]
task_box_remove() {
	local status
	(
		box_paths "$TASK_BOX"
		box_gets own-listing || box_delete
		rm -f -- "$STATE_DIR"/locks/*-"$TASK_BOX"
	)
	[[ -n ${1-} ]] || return 0
	(
		box_paths "$1"
		attempt status task_release_snapshots
		((status == 0)) || warn "the snapshot '$TASK_BOX' of box '$1' is left; a later task removes it"
	)
}
