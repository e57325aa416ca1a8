# shellcheck shell=bash
#: aibox undo [RUN] [PATH...] [--force] [--dry-run] [--json] [--yes]
#: aibox undo --list [--json]
#:
#: Take back the file changes of one 'aibox run'.
#:
#:   --list      show the runs, and what each changed
#:   --dry-run   show what would change, and change nothing
#:   --force     also take back paths that have changed since the run
#:
#: Without RUN, it takes the current repository's newest run that is not undone
#: yet. With a PATH, only that file or folder goes back. Paths that have changed
#: since the run are left alone, and named. Later commits, other work trees'
#: branches and the box's disk are never touched. An undo is listed as a run of
#: its own, so it can be undone too.
#:
#:   aibox undo
#:   aibox undo 12 --dry-run
#:   aibox undo 12 src/main.c --force

use settings/boxes settings/read history/undo

cmd_undo() {
	local id='' list=false json=false dry_run=false force=false paths=()
	while (($#)); do
		case $1 in
		--list) list=true ;;
		--json) json=true ;;
		--dry-run) dry_run=true ;;
		--force) force=true ;;
		-y | --yes) assume_yes ;;
		--) paths+=("${@:2}") && break ;;
		-?*) reject_argument "$1" ;;
		*)
			if [[ -z $id && ${#paths[@]} == 0 && $1 != *[A-Za-z./$'\200'-$'\377']* ]]; then
				runs_check_number "$1"
				id=$1
			else
				paths+=("$1")
			fi
			;;
		esac
		shift
	done
	if $list && [[ $id-${#paths[@]}-$dry_run-$force != -0-false-false ]]; then usage_error '--list goes only with --json'; fi
	box_select
	config_load
	history_paths
	history_warn_unfinished
	history_warn_damaged runs
	if $list; then
		undo_list "$json"
		return
	fi
	history_begin
	undo_choose "$id" "$force" "${paths[@]}"
	undo_compare
	history_end
	if $dry_run; then
		if $json; then undo_json; else undo_show; fi
	else
		undo_ask_and_apply "$json"
	fi
}

# undo_list JSON
undo_list() {
	local runs
	runs=$(runs_list_json)
	if $1; then
		printf '%s\n' "$runs"
	elif [[ $runs != '[]' ]]; then
		history_jq '"RUN\tSTARTED\tWHAT\tSTATE\tFILES\tFOLDER", (.[] | run_row)' -r <<<"$runs" | table
	elif [[ -z $(history_damaged runs) ]]; then
		note "Box '$BOX' has had no run yet. Start one: $(box_command run)"
	fi
}

# undo_show [LINES]
undo_show() {
	history_jq 'run_title + ", " + (.started | age), overlap_line($box), gone_line' -r --arg box "$BOX" <<<"$RUN_VIEW" | printable_stream
	plans_show todo "$@"
	plans_change_nothing || return 0
	history_jq 'if changed_nothing then "Run \(.id) changed nothing that undo covers." else "Nothing is left to take back." end' -r <<<"$RUN_VIEW"
}

# Names what else the user can do about a plan that leaves something, or changes nothing.
undo_advise() {
	local earlier
	if [[ ${PLANS[0]} == *'"reason":"'@(edited|database)'"'* && $UNDO_WORDS != *' --force' ]]; then
		note "To take back what has changed since as well: $(box_command "$UNDO_WORDS" --force)"
	elif plans_change_nothing && [[ $UNDO_ONLY == null ]]; then
		earlier=$(history_query runs 'map(select(.kind == "run" and .folder == $run.folder and .id < $run.id and .undone_by == null and
			(changed_nothing | not)))[-1].id // empty' --argjson run "$(jq -c '{id, folder}' <<<"$RUN_VIEW")")
		note "To choose another run: $(box_command undo --list)" ${earlier:+"the last before it that changed files there: $(box_command undo "$earlier")"}
	fi
}

# undo_ask_and_apply JSON
undo_ask_and_apply() {
	undo_show "$PREVIEW_LINES" >&2
	if plans_change_nothing && [[ ! -f $HISTORY/unfinished ]]; then
		undo_advise
		! $1 || undo_json
		return
	fi
	checkpoint_name_sessions
	confirm "Undo run $UNDO_ID? The present state is saved first." || die 'nothing was changed'
	undo_apply
	plans_warn_kept
	plans_change_nothing || undo_advise
	note "Done. To take this back: $(box_command undo "$RUN_ID")"
	if $CALLER_DIR_IS_GONE && [[ -d $CALLER_DIR ]]; then note "Your shell is still in the deleted folder: cd $(quoted "$CALLER_DIR")"; fi
	! $1 || undo_json "$RUN_ID"
}
