# Deltas: checkpoints of a run that hold only what differs from a whole checkpoint, their base (helpers/checkpoint/delta.h).

use history/folder

# In a smaller folder a whole checkpoint costs little, and depends on no other.
DELTA_LEAST_FILES=2000

# delta_base VARIABLE ID: its base, or '' if it is whole.
delta_base() {
	local base_id=''
	if [[ -f $HISTORY/checkpoints/$2/base ]]; then read -r base_id <"$HISTORY/checkpoints/$2/base" || true; fi
	[[ $base_id =~ ^[0-9]+-[0-9]+$ ]] || base_id=''
	printf -v "$1" '%s' "$base_id"
}

# delta_can_rest_on ID BASE: whether BASE is a whole checkpoint of the same paths, and large enough.
delta_can_rest_on() {
	local base=$HISTORY/checkpoints/$2 summary=''
	[[ ! -e $base/base && -d $base/tree && -f $base/summary ]] || return 1
	read -r summary <"$base/summary" || true
	[[ ${summary##*\]} =~ \"files\":([0-9]+) ]] && ((BASH_REMATCH[1] >= DELTA_LEAST_FILES)) && cmp -s -- "$base/key" "$HISTORY/checkpoints/$1/key"
}

# delta_choose_base ID MARK: makes a delta of a new checkpoint, if there is a base for it. One that will be compared with
# another must have that one's base. MARK is the journal's, from before either was listed.
delta_choose_base() {
	local folder=$HISTORY/checkpoints/$1 like base candidates=() index
	read -r like <"$folder/like"
	if [[ -n $like ]]; then
		delta_base base "$like"
		candidates=("${base:-$like}")
	else
		candidates=("$HISTORY"/checkpoints/*)
	fi
	for ((index = ${#candidates[@]} - 1; index >= 0; index--)); do
		base=${candidates[index]##*/}
		delta_can_rest_on "$1" "$base" || continue
		{ echo "$2" >"$folder/mark" && echo "$base" >"$folder/base"; } 2>/dev/null || rm -f -- "$folder"/{base,mark}
		return 0
	done
}

# delta_scan_options SANDBOX_ARRAY WORDS_ARRAY ID: adds what the scan of a delta needs.
delta_scan_options() {
	local -n delta_sandbox=$1 delta_words=$2
	local base mark
	delta_base base "$3"
	[[ -n $base ]] || return 0
	read -r mark <"$HISTORY/checkpoints/$3/mark"
	delta_words+=(--base "/checkpoints/$base")
	[[ -d $BOX_DATA/journal ]] || return 0
	delta_sandbox+=(--read "$BOX_DATA/journal" /journal)
	delta_words+=(--since "$mark")
}

# delta_give_up ID: makes it an empty checkpoint that will be whole.
delta_give_up() {
	rm -rf -- "$HISTORY/checkpoints/$1"/{base,mark,tree,manifest,wanted}
}

# delta_describe_tree ID: where its files are, for people.
delta_describe_tree() {
	local base
	delta_base base "$1"
	printf '%s' "$HISTORY/checkpoints/$1/tree${base:+, or else in $HISTORY/checkpoints/$base/tree}"
}
