#: aibox snapshot create [NAME] [--disk-only]
#: aibox snapshot list [--json]
#: aibox snapshot diff NAME [--json]
#: aibox snapshot revert NAME [--disk-only|--share-only] [--dry-run] [--json]
#:                            [--yes]
#: aibox snapshot restore NAME PATH... [--dry-run] [--json] [--yes]
#: aibox snapshot open NAME [-- COMMAND...]
#: aibox snapshot delete NAME... [--yes]
#:
#: Save the box's disk and shared files, and go back to them.
#:
#:   create    save the box, running or stopped, and print the snapshot's name
#:   list      show each snapshot's age, size and origin, and what it covers
#:   diff      show which shared files have changed since
#:   revert    go back, after saving the present; logins and conversations stay
#:   restore   bring back single files or folders, after saving them as they are
#:   open      boot a throw-away copy with no network, for a shell or a command
#:   delete    remove snapshots, and free their space
#:
#:   --dry-run   show what would change, and change nothing
#:
#: Folders named in snapshots.skip are left out, unless git tracks a file in them.
#: To take back what one agent run did, see: aibox undo --help
#:
#:   aibox snapshot create before-upgrade
#:   aibox snapshot restore before-upgrade src/main.c
#:   aibox snapshot revert before-upgrade

use base/options settings/boxes settings/read runtime/running vm/pause history/begin history/checkpoint
use history/checkpoint-restore history/folder history/snapshot history/store

# shellcheck disable=SC2034 # Read by action_read.
declare -gA SNAPSHOT_ACTIONS=(
	[create]="--disk-only 0 1 a snapshot's name"
	[list]='--json 0 0'
	[diff]="--json 1 1 a snapshot's name"
	[revert]="--disk-only,--share-only,--dry-run,--json,--yes 1 1 a snapshot's name"
	[restore]="--dry-run,--json,--yes 2 any a snapshot's name, and the paths to bring back"
	[open]="- 1 any a snapshot's name"
	[delete]="--yes 1 any a snapshot's name"
)

cmd_snapshot() {
	options_read '--disk-only --share-only --dry-run --json --yes' "$@"
	action_read SNAPSHOT_ACTIONS
	if has_option --disk-only && has_option --share-only; then usage_error 'give --disk-only or --share-only, not both'; fi
	((${#OPERANDS[@]} == 0)) || snapshot_check_name "${OPERANDS[0]}"
	box_select
	config_load
	history_paths
	history_warn_unfinished
	"snapshot_${ACTION}_command" "${OPERANDS[@]}"
}

snapshot_create_command() {
	local name covers
	history_begin
	name=${1:-$(snapshot_free_name snapshot)}
	if history_has snapshots "$name"; then
		die "box '$BOX' has a snapshot '$name' already" "choose another name, or delete it: $(box_command snapshot delete "$name")"
	fi
	snapshot_take covers "$name" manual ${OPTIONS['--disk-only']+--disk-only}
	history_end
	if vm_running && ! $GUEST_FROZEN; then note "The guest did not freeze its disk, so the saved disk is as after a power cut."; fi
	note "Saved $covers. To go back: $(box_command snapshot revert "$name")"
	printf '%s\n' "$name"
	# A folder over snapshots.share-limit is left out by the user's own setting. Any other gap is a failure.
	[[ ${CHECKPOINT_FAULT[*]} != *space* && ${CHECKPOINT_FAULT[*]} != *error* ]]
}

snapshot_list_command() {
	local list
	list=$(snapshot_list_json)
	history_warn_damaged snapshots
	if has_option --json; then
		printf '%s\n' "$list"
	elif [[ $list == '[]' ]]; then
		[[ -n $(history_damaged snapshots) ]] || note "Box '$BOX' has no snapshots. Make one: $(box_command snapshot create)"
	else
		history_jq '"NAME\tAGE\tSIZE\tORIGIN\tCOVERS", (.[] | [.name, (.created | age), (.bytes | size), .origin, covers] | join("\t"))' \
			-r <<<"$list" | table
	fi
}

snapshot_diff_command() {
	local plans
	use history/snapshot-revert
	history_begin
	snapshot_load "$1"
	revert_choose_folders "$1"
	plans=$(revert_compare since)
	history_end
	((${#TARGETS[@]})) || die "snapshot '$1' holds none of the box's folders, so there is nothing to compare"
	if has_option --json; then
		plans_jq "$plans" '{snapshot: $name, folders: ., uncovered: ($uncovered / "\n")}' --arg name "$1" \
			--arg uncovered "$(printf '%s\n' "${SNAPSHOT_UNCOVERED[@]}")"
	else
		plans_show "$plans" since
		if plans_change_nothing "$plans"; then note "No file that '$1' covers has changed."; fi
	fi
}

# snapshot_go_back ORIGIN NAME QUESTION COMMAND_WORDS: shows, asks, and does what was chosen.
snapshot_go_back() {
	local plans restarts=false
	local -A outcome=()
	use history/snapshot-revert
	plans=$(revert_compare todo)
	history_end
	if revert_restarts; then restarts=true; fi
	if has_option --dry-run; then
		if has_option --json; then revert_json "$2" "$plans" "$restarts"; else revert_show "$2" "$plans"; fi
		return
	fi
	revert_show "$2" "$plans" "$PREVIEW_LINES" >&2
	if ! $REVERT_DISK && plans_change_nothing "$plans" && [[ ! -f $HISTORY/unfinished ]]; then
		if has_option --json; then revert_json "$2" "$plans" false; fi
		return
	fi
	if $restarts; then
		use box/restart
		restart_check --snapshot "$2"
	else
		checkpoint_name_sessions
	fi
	confirm "$3 The present state is saved first." || die 'nothing was changed'
	if $restarts; then
		use session/sessions
		sessions_confirm_end revert
	fi
	revert_apply outcome "$1" "$2" "$4"
	plans_warn_kept "${outcome[plans]}"
	note "Done. To take this back: $(box_command snapshot revert "${outcome['saved_as']}")"
	if has_option --json; then revert_json "$2" "${outcome[plans]}" "${outcome[restarts]}" "${outcome['saved_as']}"; fi
	if ${outcome[restarts]}; then restart_finish; fi
}

snapshot_revert_command() {
	local again="snapshot revert $1" part=both
	if has_option --disk-only; then part=disk; fi
	if has_option --share-only; then part=share; fi
	use history/snapshot-revert
	[[ $part == both ]] || again+=" --$part-only"
	history_begin
	revert_choose "$1" "$part"
	snapshot_go_back revert "$1" "Go back to '$1'?" "$again"
}

snapshot_restore_command() {
	local again="snapshot restore $1" path
	use history/snapshot-revert
	for path in "${@:2}"; do
		restore_resolve path "$path"
		again+=" $(quoted "$path")"
	done
	history_begin
	restore_choose "$@"
	snapshot_go_back restore "$1" "Restore from '$1'?" "$again"
}

snapshot_open_command() {
	use history/snapshot-open
	snapshot_open "$@"
}

snapshot_delete_command() {
	local name
	for name; do snapshot_require "$name"; done
	confirm "Delete $* for good?" || die 'nothing was deleted'
	use history/snapshot-open
	open_remove_abandoned
	snapshot_delete "$@"
	note "Deleted $*."
}
