# shellcheck shell=bash
#: aibox undo [RUN] [--dry-run] [--json] [--yes]
#: aibox undo --list [--json]
#:
#: Take back the file changes of one 'aibox run'.
#:
#:   --list      show the runs, and what each changed
#:   --dry-run   show what would change, and change nothing
#:
#: Without RUN, it takes the newest run that is not undone yet, in the current
#: repository if that has had one. Files that have changed since the run are left
#: alone, and named. The box's disk is not touched. An undo is listed as a run of
#: its own, so it can be undone too.
#:
#:   aibox undo
#:   aibox undo 12 --dry-run

use box config runs-undo

cmd_undo() {
	local id='' list=false json=false dry_run=false
	while (($#)); do
		case $1 in
		--list) list=true ;;
		--json) json=true ;;
		--dry-run) dry_run=true ;;
		-y | --yes) assume_yes ;;
		-?*) reject_argument "$1" ;;
		*)
			[[ -z $id ]] || reject_argument "$1"
			[[ $1 =~ ^[1-9][0-9]{0,8}$ ]] || usage_error "'$1' is not the number of a run"
			id=$1
			;;
		esac
		shift
	done
	if $list && { $dry_run || [[ -n $id ]]; }; then usage_error "--list takes neither a run nor --dry-run"; fi
	box_select
	config_load
	history_paths
	history_warn_unfinished
	if $list; then undo_list_command; else undo_run_command "$id"; fi
}

undo_list_command() {
	local runs
	runs=$(runs_list_json)
	if $json; then
		printf '%s\n' "$runs"
	elif [[ $runs == '[]' ]]; then
		note "Box '$BOX' has had no run yet. Start one: $(box_command run)"
	else
		history_jq '"RUN\tSTARTED\tWHAT\tSTATE\tFILES\tFOLDER", (.[] | run_row)' -r <<<"$runs" | table
	fi
}

undo_show() {
	history_jq 'run_title + ", " + (.started | age)' -r <<<"$UNDO_RUN" | printable_stream
	plans_show todo "$@"
	! plans_change_nothing || echo 'Nothing is left to take back.'
}

undo_run_command() {
	history_begin
	undo_choose "$1"
	undo_compare
	history_end
	if $dry_run; then
		if $json; then undo_json; else undo_show; fi
		return
	fi
	undo_show "$PREVIEW_LINES" >&2
	if plans_change_nothing && [[ ! -f $HISTORY/unfinished ]]; then
		note "To choose another run: $(box_command undo --list)"
		! $json || undo_json
		return
	fi
	checkpoint_name_sessions
	confirm "Undo run $UNDO_ID? The present state is saved first." || die 'nothing was changed'
	undo_apply
	plans_warn_kept
	note "Done. To take this back: $(box_command undo "$RUN_ID")"
	! $json || undo_json "$RUN_ID"
}
