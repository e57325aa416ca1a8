# Where a box's snapshots and runs are kept, out of the guest's reach:
#
#   history/snapshots/NAME.json, history/runs/ID.json   the records; writing one is the commit
#   history/snapshots/NAME.dropped                      lets the snapshot's layer go, if it has no record
#   history/checkpoints/ID/                             the copies of folders that records name
#   history/folders                                     what the box's folders were, to follow a move (lib/base/moved-folders.sh)
#   history/tidy                                        absent while a command works, or after one was killed
#   history/staging, history/unfinished                 what a restore has under way
#
# Whatever a damaged or missing record stood for is kept: see lib/history/marks.sh.

use base/lines base/records vm/disk-record history/delta history/folder history/marks

declare -gA HISTORY_IS_WHOLE=(
	[runs]='[.id, .created, .kind, .folder | type] == ["number", "number", "string", "string"]'
	[snapshots]='[.name, .created, .folders | type] == ["string", "number", "array"]'
)

# history_query snapshots|runs FILTER [JQ ARGUMENT...]: the filter gets the readable records, oldest first.
history_query() {
	# shellcheck disable=SC2034 # Read by records_jq.
	local records=("$HISTORY/$1"/*.json)
	records_jq history_jq records "${HISTORY_IS_WHOLE[$1]}" "readable | sort_by(.id, .created) | $2" "${@:3}"
}

# history_has snapshots|runs NAME: also if its record is damaged or lost.
history_has() {
	local marks=("$HISTORY"/checkpoints/*/"named-by.$1.$2") mark
	for mark in "$HISTORY/$1/$2.json" "${marks[@]}"; do if [[ -e $mark ]]; then return 0; fi; done
	[[ $1 == snapshots && ! -e $HISTORY/snapshots/$2.dropped ]] && has_line "$(disk_snapshot_names)" "$2"
}

# history_damaged snapshots|runs: the names of those whose record is unreadable or lost, one a line.
history_damaged() {
	local records=("$HISTORY/$1"/*.json) names=("$HISTORY"/checkpoints/*/"named-by.$1."*) name
	local -A lost=()
	names=("${names[@]##*/"named-by.$1."}")
	if [[ $1 == snapshots ]]; then mapfile -t -O "${#names[@]}" names < <(disk_snapshot_names); fi
	for name in "${names[@]}"; do
		[[ -e $HISTORY/$1/$name.json || -e $HISTORY/$1/$name.dropped ]] || lost[$name]=1
	done
	((${#lost[@]} == 0)) || printf '%s\n' "${!lost[@]}"
	((${#records[@]} == 0)) || records_jq history_jq records "${HISTORY_IS_WHOLE[$1]}" 'unreadable | (. / "/")[-1][:-5]'
}

# history_advice FILE: what the user can do about a record that cannot be read.
history_advice() {
	if record_is_newer "$1"; then
		echo 'update this one: aibox update scripts'
	else
		echo "what it saved is kept; to give that up: $(box_command disk prune --damaged)"
	fi
}

# history_warn_damaged snapshots|runs: for the commands that list or choose among them.
history_warn_damaged() {
	local name
	while IFS= read -r name; do
		warn "$(record_fault "$HISTORY/$1/$name.json"), so ${1%s} $name is left out" "$(history_advice "$HISTORY/$1/$name.json")"
	done < <(history_damaged "$1")
}

# history_read snapshots|runs NAME FILTER: prints nothing if the record cannot be read.
history_read() {
	# shellcheck disable=SC2034 # Read by records_jq.
	local records=("$HISTORY/$1/$2.json")
	records_jq history_jq records "${HISTORY_IS_WHOLE[$1]}" "readable[] | $3"
}

history_is_readable() {
	[[ $(history_read "$1" "$2" true) == true ]]
}

# history_require snapshots|runs NAME: dies, naming the file, if its record is damaged or lost. One that never was passes.
history_require() {
	if history_has "$1" "$2" && ! history_is_readable "$1" "$2"; then
		die "$(record_fault "$HISTORY/$1/$2.json")" "$(history_advice "$HISTORY/$1/$2.json")"
	fi
}

# history_commit FILE COMMAND...: writes a record, once all that it names is safe from a power cut.
history_commit() {
	local earlier status
	history_ids_in earlier "$1"
	attempt status history_write "$@"
	((status == 0)) || die "cannot write $1" "$FULL_DISK_ADVICE"
	[[ $1 == *.json ]] || return 0
	history_release_unnamed "$1" "${earlier[@]}"
	history_mark "$1"
	if [[ -e ${1%.json}.dropped ]]; then rm -- "${1%.json}.dropped"; fi
}

history_write() {
	sync -f -- "$HISTORY"
	write_file "$@"
	sync -- "${1%/*}"
}

# history_release_unnamed FILE ID...: those that the record no longer names.
history_release_unnamed() {
	local ids id
	history_ids_in ids "$1"
	for id in "${@:2}"; do [[ " ${ids[*]} " == *" $id "* ]] || history_unmark "$1" "$id"; done
}

# history_drop snapshots|runs NAME: the one way to delete a record. The next collection frees what it stood for.
history_drop() {
	local file=$HISTORY/$1/$2.json
	rm -f -- "$HISTORY"/checkpoints/*/"named-by.$1.$2"
	if [[ $1 == runs ]]; then
		rm -f -- "$file"
	elif [[ -e $file ]]; then
		mv -fT -- "$file" "${file%.json}.dropped"
	else
		: >"${file%.json}.dropped"
	fi
}

history_collect_checkpoints() {
	local file folder base
	local -A named=()
	for file in "$HISTORY"/{snapshots,runs}/*.json; do history_mark "$file"; done
	history_load_named named
	# Deleted records are synced first. One that came back after a power cut would name a checkpoint that is gone.
	sync -- "$HISTORY"/{snapshots,runs}
	rm -f -- "$HISTORY"/{,snapshots/,runs/}*.partial "$BOX_DATA"/disk.*.partial
	for folder in "$HISTORY"/checkpoints/*/base; do
		folder=${folder%/base} folder=${folder##*/}
		if [[ -n ${named[$folder]-} ]] || history_is_marked "$folder"; then
			delta_base base "$folder"
			[[ -z $base ]] || named[$base]=1
		fi
	done
	for folder in "$HISTORY"/checkpoints/*; do
		[[ -n ${named[${folder##*/}]-} ]] || history_is_marked "${folder##*/}" || rm -rf -- "$folder"
	done
}

# history_mark_unfinished WHAT FINISH_WORDS GO_BACK_WORDS: until history_mark_finished, commands warn of it.
history_mark_unfinished() {
	local headline="$1 was interrupted, and may be half done"
	# A second try would save the half-done state, so the first try's way back is kept.
	if history_is_unfinished_with "$headline"; then return 0; fi
	history_commit "$HISTORY/unfinished" printf '%s\n' "$headline" "finish it: $(box_command "$2")" "or go back: $(box_command "$3")"
}

history_mark_finished() {
	sync -f -- "$HISTORY"
	rm -f -- "$HISTORY/unfinished"
}

# history_is_unfinished_with TEXT: whether the interrupted work's headline has those words.
history_is_unfinished_with() {
	[[ -f $HISTORY/unfinished && $(head -n 1 -- "$HISTORY/unfinished") == *"$1"* ]]
}

# Whether a revert, a restore or an undo was left unfinished. While another command has the box's lock, it is only under
# way.
history_was_interrupted() {
	history_paths
	[[ -f $HISTORY/unfinished ]] && { has_lock "box-$BOX" || flock -n "$STATE_DIR/locks/box-$BOX" true; }
}

history_warn_unfinished() {
	local lines
	history_was_interrupted || return 0
	history_read_unfinished lines
	warn "${lines[@]}"
}

# history_read_unfinished ARRAY: the headline, then the ways on and back.
history_read_unfinished() {
	local -n unfinished_lines=$1
	mapfile unfinished_lines <"$HISTORY/unfinished"
	if ((${#unfinished_lines[@]})) && [[ ${unfinished_lines[-1]} == *$'\n' ]]; then
		unfinished_lines=("${unfinished_lines[@]%$'\n'}")
	else
		unfinished_lines=("a revert, a restore or an undo was interrupted, and $HISTORY/unfinished, which said which, is damaged"
			"run it again, or go back to what it saved: $(box_command snapshot list), $(box_command undo --list)")
	fi
}
