# A task's box.

use settings/harness settings/kinds settings/read vm/link keys/token-usage box/change-settings history/snapshot-open
use fork/box fork/record task/record

# So many of a box's tasks keep their disks after their end, to be continued. The attempts of one task count as one.
TASK_KEPT_DISKS=10

# Copies the project's settings and timed rules to the current box, the task's. lib/settings/kinds.sh says
# which of them it does not get. A bare image is spared the install of agents that will not run.
task_box_copy_settings() {
	local draft=$BOX_DATA/settings.yaml rules=$DATA_DIR/boxes/${FORK[box]}/timed-rules name names harnesses=''
	local -A CONFIG=()
	: >"$BOX_DATA/settings.copied"
	cat -- "$CONFIG_DIR/boxes/${FORK[box]}.yaml" >"$draft"
	config_load "$GLOBAL_CONFIG" "$draft"
	config_list names harnesses
	for name in "${names[@]}"; do
		[[ -e $BOX_DATA/bare && $name != docker && $name != "${FORK[harness]}" ]] || harnesses+=${harnesses:+,}$name
	done
	harness_is_wanted "${FORK[harness]}" || harnesses+=${harnesses:+,}${FORK[harness]}
	draft_edit "$draft" set share none
	draft_edit "$draft" set harnesses "[$harnesses]"
	if [[ -f $rules ]]; then write_file "$BOX_DATA/timed-rules" cat -- "$rules"; fi
	write_file "$BOX_CONFIG" cat -- "$draft"
}

# Lets a running task follow a change to its project's allow list or cap. A faulty file changes nothing.
task_box_follow_settings() {
	local copied=$BOX_DATA/settings.copied status
	box_gets copied-settings || return 0
	[[ $CONFIG_DIR/boxes/${FORK[box]}.yaml -nt $copied || $DATA_DIR/boxes/${FORK[box]}/timed-rules -nt $copied ]] || return 0
	use box/apply-settings
	attempt status task_box_copy_settings
	((status != 0)) || attempt status live_apply
	((status == 0)) || warn "the task keeps its earlier settings"
}

task_box_charge() {
	usage_charge_to "${FORK[box]}" "${FORK[group]:+${FORK[group]}.}$FORK_ID" "${FORK[tokens]}" "${FORK[created]%.*}"
}

# Gives the task's box its settings and its account, for its first round or another. Needs fork_load.
task_box_open() (
	box_paths "$FORK_BOX"
	kind_unseal
	task_box_charge
	task_box_copy_settings
)

# task_box_make CLEAN: as fork_make_box, after fork_load.
task_box_make() {
	kind_make_task "$DATA_DIR/boxes/$FORK_BOX"
	fork_make_box "$1"
	task_box_open
}

# Takes the network and the model from the current box, also while it runs. Only task_box_open gives them back.
task_box_seal() {
	box_gets door-sockets || return 0
	use box/forwards
	# It keeps the settings that it has: the user's files may be in the middle of an edit.
	[[ -v 'CONFIG[memory]' ]] || config_load
	write_file "$BOX_CONFIG" open_print_config "$FORK_BOX"
	kind_seal "$BOX_DATA" true
	if link_is_up; then forwards_sync; fi
	# This ends the connections that are open.
	process_stop tunnel/proxy
	process_stop tunnel/broker
}

# The current box has stopped, and the host has its work. With no settings it is no box to any command, until the task
# is continued.
task_box_put_away() {
	rm -f -- "$BOX_CONFIG"
}

# Removes the disks of the project's older tasks, except where one holds the only copy of some work.
task_box_drop_old() (
	local id ids project=${FORK[box]} kept=("$DATA_DIR"/boxes/task-*)
	((${#kept[@]} > TASK_KEPT_DISKS)) || return 0
	# shellcheck disable=SC2016 # For jq.
	ids=$(task_query_all "$project" 'group_by(.group // .id) | map(select(any(.host.ended))) | sort_by(-(map(.host.ended // 0) | max))
		| .[$kept:][][] | select((is_active | not) and (.host.work | IN("none", "bundle"))).id' --argjson kept "$TASK_KEPT_DISKS")
	for id in $ids; do
		task_paths "$id"
		if [[ ! -d $DATA_DIR/boxes/$FORK_BOX ]] || task_is_live; then continue; fi
		lock "task-$id" "task $id"
		if ! task_is_live; then fork_remove_box "$project"; fi
		unlock "task-$id"
	done
)
