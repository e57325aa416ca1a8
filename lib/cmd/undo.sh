#: aibox undo [RUN] [PATH...] [--force] [--dry-run] [--json] [--yes]
#: aibox undo --list [--json]
#:
#: Take back the box's file changes in one 'aibox run'.
#:
#:   --list      show the runs, and what each changed
#:   --dry-run   show what would change, and change nothing
#:   --force     also take back paths that you changed too, or changed since
#:
#: Without RUN, it takes the current repository's newest run that is not undone
#: yet. With a PATH, only that file or folder goes back. Your own files stay. A
#: path that both changed, or that has changed since the run, is left and named.
#: Later commits, other worktrees' branches and the box's disk are never touched.
#: An undo is listed as a run of its own, so it can be undone too.
#:
#:   aibox undo
#:   aibox undo 12 --dry-run
#:   aibox undo 12 src/main.c --force

use base/options settings/boxes settings/read history/begin history/checkpoint-restore history/folder history/runs
use history/store history/undo

cmd_undo() {
	local id='' json plan
	options_read '--list --json --dry-run --force --yes' "$@"
	set -- "${OPERANDS[@]}"
	json=${OPTIONS['--json']-false}
	if has_option --list && (($# + $(options_count --dry-run --force) > 0)); then usage_error '--list goes only with --json'; fi
	if (($# > OPERANDS_AFTER_DASHES)) && [[ $1 != *[A-Za-z./$'\200'-$'\377']* ]]; then
		runs_check_number "$1"
		id=$1
		shift
	fi
	box_select
	config_load
	history_paths
	history_warn_unfinished
	history_warn_damaged runs
	if has_option --list; then
		undo_list "$json"
		return
	fi
	history_begin
	undo_choose "$id" "${OPTIONS['--force']-false}" "$@"
	plan=$(undo_compare)
	history_end
	if has_option --dry-run; then
		if $json; then undo_json "$plan"; else undo_show "$plan"; fi
	else
		undo_ask_and_apply "$json" "$plan"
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

# undo_show PLAN [LINES]
undo_show() {
	history_jq 'run_title + ", " + (.started | age), overlap_line($box), gone_line, elsewhere_line' -r --arg box "$BOX" <<<"$RUN_VIEW" | printable_stream
	plans_show "$1" todo "${2-}"
	plans_change_nothing "$1" || return 0
	history_jq 'if changed_nothing then "Run \(.id) changed nothing that undo covers." else "Nothing is left to take back." end' -r <<<"$RUN_VIEW"
}

# undo_advise PLAN: names what else the user can do about a plan that leaves something, or changes nothing.
undo_advise() {
	local earlier
	if [[ $1 == *'"reason":"both"'* && $UNDO_WORDS != *' --force' ]]; then
		note "To take back the files that you changed too, and your changes in them: $(box_command "$UNDO_WORDS" --force)"
	elif [[ $1 == *'"reason":"'@(edited|database)'"'* && $UNDO_WORDS != *' --force' ]]; then
		note "To take back what has changed since as well: $(box_command "$UNDO_WORDS" --force)"
	elif plans_change_nothing "$1" && [[ $UNDO_ONLY == null ]]; then
		earlier=$(history_query runs 'map(select(.kind == "run" and .folder == $run.folder and .id < $run.id and .undone_by == null and
			(changed_nothing | not)))[-1].id // empty' --argjson run "$(jq -c '{id, folder}' <<<"$RUN_VIEW")")
		note "To choose another run: $(box_command undo --list)" ${earlier:+"the last before it that changed files there: $(box_command undo "$earlier")"}
	fi
}

# undo_ask_and_apply JSON PLAN
undo_ask_and_apply() {
	local carried_out undo_run outcome=Done
	undo_show "$2" "$PREVIEW_LINES" >&2
	if plans_change_nothing "$2" && [[ ! -f $HISTORY/unfinished ]]; then
		undo_advise "$2"
		if $1; then undo_json "$2"; fi
		return
	fi
	checkpoint_name_sessions
	confirm "Undo run $UNDO_ID? The present state is saved first." || die 'nothing was changed'
	undo_apply carried_out undo_run
	plans_warn_kept "$carried_out"
	plans_change_nothing "$carried_out" || undo_advise "$carried_out"
	[[ $carried_out == *'"kept":[]'* ]] || outcome='Done in part'
	note "$outcome. To take this back: $(box_command undo "$undo_run")"
	if $CALLER_DIR_IS_GONE && [[ -d $CALLER_DIR ]]; then note "Your shell is still in the deleted folder: cd $(quoted "$CALLER_DIR")"; fi
	if $1; then undo_json "$carried_out" "$undo_run"; fi
}
