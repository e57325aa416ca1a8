# Runs that go on at the same time in one repository. A checkpoint cannot tell whose change it holds, so each
# run's record lists the others, as [{box, id, what}]. Two boxes may share a folder, so every box counts.

use base/confined base/json history/folder history/runs-live history/store

# runs_find_repository VARIABLE ROOT SCOPE: for a linked worktree, the path from ROOT of the git folder that has its
# commits, and otherwise ''. The pointer is the guest's, so it is only ever compared, and never followed.
runs_find_repository() {
	local pointer=''
	printf -v "$1" ''
	[[ -f $2/$3/.git ]] || return 0
	IFS= read -r pointer < <(confined --read "$2" /share --seconds 5 -- head -c 4096 "/share/$3/.git" 2>/dev/null) || true
	[[ $pointer == 'gitdir: '* ]] || return 0
	pointer=${pointer#'gitdir: '}
	[[ $pointer == /* ]] || pointer=$2/$3/$pointer
	pointer=$(realpath -ms -- "$pointer")
	if [[ $pointer == "$2"/* ]]; then printf -v "$1" '%s' "${pointer#"$2"/}"; fi
}

# runs_of_box BOX: its records, one a line, each with "box" and "live".
runs_of_box() (
	local live
	box_paths "$1"
	history_paths
	live=$(runs_live)
	history_query runs '.[] | .box = $box | .live = (.id | IN($live[])) | tojson' --arg box "$1" --argjson live "$live"
)

# runs_of_other_boxes FOLDER: the same for each other box that may have had a run in or below that folder.
runs_of_other_boxes() {
	local name records text
	json_string text "$1"
	for name in $(box_names); do
		records=("$DATA_DIR/boxes/$name"/history/runs/*.json)
		if [[ $name != "$BOX" && ${#records[@]} != 0 ]] && grep -qsF -- "${text%\"}" "${records[@]}"; then runs_of_box "$name"; fi
	done
}

# runs_overlaps ROOT RUN CONDITION: those of the runs in RUN's place for which the jq condition holds. It can use $run.
runs_overlaps() {
	{
		runs_of_box "$BOX"
		runs_of_other_boxes "$1"
	} | history_jq '
		def reaches($other): .folder as $folder | any($other | .folder, (select(.repository) | "\($root)/\(.repository)"); within($folder));
		[inputs | . as $other | select(.folder | within($root)) | select(reaches($run) or ($run | reaches($other))) |
			select('"$3"') | {box, id, what: run_name}] + ($run.overlaps // []) | unique_by([.box, .id])' \
		-nc --arg root "$1" --arg box "$BOX" --argjson run "$2"
}

# runs_overlaps_at_start ROOT FOLDER REPOSITORY
runs_overlaps_at_start() {
	if runs_any_open "$DATA_DIR"/boxes/*/history/runs/*.json; then
		runs_overlaps "$1" "{$(json_members folder "$2" repository "$3")}" .live
	else
		echo '[]'
	fi
}

# runs_any_written_since RUN_FILE BEFORE: whether another run may have begun since that one's first checkpoint.
runs_any_written_since() {
	local file
	for file in "$DATA_DIR"/boxes/*/history/runs/*.json; do
		if [[ $file != "$1" && $file -nt $HISTORY/checkpoints/$2/like ]]; then return 0; fi
	done
	return 1
}

# runs_overlaps_until_now RUN_FILE: those that were going when it began, and those that have begun since.
runs_overlaps_until_now() {
	local run folder
	run=$(jq -c '{id, created, folder, repository, overlaps}' "$1")
	IFS= read -rd '' folder < <(jq -j '.folder + "\u0000"' <<<"$run")
	if runs_scope "$folder"; then
		runs_overlaps "$RUN_ROOT" "$run" 'if .box == $box then .id > $run.id else .created >= $run.created end'
	else
		jq -c '.overlaps // []' <<<"$run"
	fi
}

# runs_warn_of_overlaps OVERLAPS
runs_warn_of_overlaps() {
	local others
	if [[ $1 == '[]' ]]; then return 0; fi
	others=$(history_jq 'overlaps_text($box)' -r --arg box "$BOX" <<<"$1")
	warn "still going in this repository: $others" \
		'aibox cannot tell whose change is whose, so undoing one run can take back work of the other' \
		'to keep them apart, give each a clone of its own'
}
