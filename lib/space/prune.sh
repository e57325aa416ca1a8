# Freeing what can go. A plan is made first, to be shown. Each step then looks again under its lock, and removes only what
# was in the plan and can still go.

use base/lines base/records settings/boxes settings/read image/store install/image-build install/image-prune
use history/begin history/folder history/marks history/runs-prune history/snapshot history/snapshot-open
use history/store task/clean task/record

# The names that are to go, by "KIND BOX", and the keys in the order in which to show them.
declare -gA PRUNE_PLAN=()
declare -ga PRUNE_KEYS=()
# Whether to give up what damaged and lost records stood for.
PRUNE_DAMAGED=false

# prune_plan_add KIND BOX NAMES: the names are one a line.
prune_plan_add() {
	[[ -n $3 ]] || return 0
	PRUNE_PLAN["$1 $2"]=$3
	PRUNE_KEYS+=("$1 $2")
}

# prune_planned KIND BOX NAMES: those of the names that were in the plan.
prune_planned() {
	local name
	for name in $3; do
		if has_line "${PRUNE_PLAN["$1 $2"]-}" "$name"; then printf '%s\n' "$name"; fi
	done
}

prune_boxes() {
	if [[ -n $NAMED_BOX ]]; then echo "$NAMED_BOX"; else lasting_box_names; fi
}

# What a newer aibox wrote is not damaged.
prune_find_damaged() {
	local name
	$PRUNE_DAMAGED || return 0
	for name in $(history_damaged "$1"); do record_is_newer "$HISTORY/$1/$name.json" || printf '%s\n' "$name"; done
}

# The checkpoints that no record names, and that no damaged record accounts for.
prune_find_strays() {
	$PRUNE_DAMAGED || return 0
	history_strays
}

# Prints "KIND NAME" lines for the current box. Between history_begin and history_end.
prune_find_in_box() {
	runs_spare | sed 's/^/run /'
	snapshot_spare | sed 's/^/snapshot /'
	prune_find_damaged runs | sed 's/^/damaged-run /'
	prune_find_damaged snapshots | sed 's/^/damaged-snapshot /'
	prune_find_strays | sed 's/^/checkpoint /'
}

# prune_in_box BOX COMMAND...: for "attempt", so that one box's fault does not hold back the others.
prune_in_box() {
	box_paths "$1"
	[[ -d $BOX_DATA/history ]] || return 0
	config_load
	history_begin
	"${@:2}"
	history_end
}

prune_plan_box() {
	local found kind status
	attempt_capture status found prune_in_box "$1" prune_find_in_box
	((status == 0)) || PRUNE_STATUS=1
	for kind in run snapshot damaged-run damaged-snapshot checkpoint; do
		prune_plan_add "$kind" "$1" "$(sed -n "s/^$kind //p" <<<"$found" | sort -V)"
	done
}

prune_find_tasks() {
	local ids id
	task_choose_all ids
	for id in "${ids[@]}"; do
		task_paths "$id"
		if ! task_is_live && ! task_holds_work; then echo "$id"; fi
	done
}

prune_find_damaged_tasks() {
	local id
	if ! $PRUNE_DAMAGED || [[ -n $NAMED_BOX ]]; then return 0; fi
	for id in $(task_damaged_ids); do
		task_paths "$id"
		if ! task_is_live && ! record_is_newer "$FORK_DIR/result.json"; then echo "$id"; fi
	done
}

prune_find_images() {
	local image
	[[ -z $NAMED_BOX ]] || return 0
	for image in $(image_unused); do
		if $PRUNE_DAMAGED || image_is_whole "$IMAGES_DIR/$image"; then echo "$image"; fi
	done
}

# prune_plan DAMAGED
prune_plan() {
	local box
	PRUNE_DAMAGED=$1 PRUNE_STATUS=0
	for box in $(prune_boxes); do prune_plan_box "$box"; done
	prune_plan_add task - "$(prune_find_tasks)"
	prune_plan_add damaged-task - "$(prune_find_damaged_tasks)"
	prune_plan_add image - "$(prune_find_images)"
}

prune_apply_to_box() {
	local found kind name
	found=$(prune_find_in_box)
	while read -r kind name && [[ -n $kind ]]; do
		has_line "${PRUNE_PLAN["$kind $BOX"]-}" "$name" || continue
		case $kind in
		*run) history_drop runs "$name" ;;
		*snapshot) snapshot_drop_unless_borrowed "$name" ;;
		checkpoint) rm -f -- "$HISTORY/checkpoints/$name"/named-by.* ;;
		esac
	done <<<"$found"
	history_collect
}

prune_apply_to_images() {
	local image
	lock images 'the base images'
	image_remove_partial
	for image in $(prune_planned image - "$(prune_find_images)"); do image_remove "$image"; done
	unlock images
	# A download may take hours, and is then not unfinished.
	flock -n "$STATE_DIR/locks/image-download" rm -f -- "$IMAGES_DIR"/.download-* || true
}

# The user has agreed to the plan, and is not asked again for each task.
prune_damaged_task() {
	assume_yes
	task_clean "$1" true
}

# prune_step COMMAND...
# shellcheck disable=SC2034 # PRUNE_STATUS is read by the command.
prune_step() {
	local status
	attempt status "$@"
	((status == 0)) || PRUNE_STATUS=1
}

# Tasks and opened snapshots go first, since they hold on to layers. Sets PRUNE_STATUS to 1 if a step fails.
prune_apply() {
	local name
	for name in ${PRUNE_PLAN['task -']-}; do prune_step task_clean "$name" false; done
	for name in ${PRUNE_PLAN['damaged-task -']-}; do prune_step prune_damaged_task "$name"; done
	prune_step open_remove_abandoned
	for name in $(prune_boxes); do prune_step prune_in_box "$name" prune_apply_to_box; done
	[[ -n $NAMED_BOX ]] || prune_step prune_apply_to_images
}
