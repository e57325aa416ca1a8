# What the journal adds to a run: whose each change is, and what the guest changed outside the run's checkpoints. MARK is
# the journal's mark from the run's start.

use history/checkpoint history/folder

# authors_record BEFORE AFTER MARK: leaves the file "authors" in AFTER, unless the journal is incomplete. The guest must
# not have run since AFTER was made.
authors_record() {
	local root file=$HISTORY/checkpoints/$2/authors
	[[ $3 =~ ^[1-9][0-9]*$ && -d $BOX_DATA/journal ]] || return 0
	checkpoint_root root "$1"
	checkpoint_confined --read "$root" /share --read "$BOX_DATA/journal" /journal -- \
		authors "$3" "$root" "/checkpoints/$1" "/checkpoints/$2" >"$file" || rm -f -- "$file"
}

# authors_are_known CHECKPOINT: a manifest ends with the record ".", so one that was cut short does not count.
authors_are_known() {
	[[ -f $HISTORY/checkpoints/$1/authors ]] && tail -c 3 -- "$HISTORY/checkpoints/$1/authors" | cmp -s - <(printf '\0.\0')
}

# authors_elsewhere_json MARK [BEFORE AFTER]: null if the journal is incomplete.
authors_elsewhere_json() {
	local root roots run=()
	if [[ ! $1 =~ ^[1-9][0-9]*$ || ! -d $BOX_DATA/journal ]]; then
		echo null
		return
	fi
	checkpoint_list_roots roots
	if [[ -n ${3-} ]]; then
		checkpoint_root root "$2"
		run=(--run "$root" "/checkpoints/$2" "/checkpoints/$3")
	fi
	checkpoint_confined --read "$BOX_DATA/journal" /journal -- elsewhere "$1" "${run[@]}" "${roots[@]}" || echo null
}
