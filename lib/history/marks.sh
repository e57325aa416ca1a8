# Which checkpoints may be deleted. That no record names one proves nothing, since the record may be lost or cut short.
# So a commit leaves a mark, named-by.KIND.NAME, in each checkpoint that it names, and only a deliberate deletion takes
# the mark away. A mark is an empty file, which cannot be cut short and needs no space on a full disk.

use history/folder

# history_ids_in ARRAY FILE: the checkpoints that a record names. It is read as text, so any version and any remnant counts.
history_ids_in() {
	local -n named_ids=$1
	local text=''
	named_ids=()
	{ IFS= read -rd '' text <"$2"; } 2>/dev/null || true
	while [[ $text =~ \"([0-9]{10,}-[0-9]+)\"(.*) ]]; do
		text=${BASH_REMATCH[2]}
		if [[ -d $HISTORY/checkpoints/${BASH_REMATCH[1]} ]]; then named_ids+=("${BASH_REMATCH[1]}"); fi
	done
}

# history_mark_name VARIABLE RECORD_FILE
history_mark_name() {
	local record=${2#"$HISTORY"/}
	record=${record%.json}
	printf -v "$1" 'named-by.%s' "${record/\//.}"
}

# history_mark RECORD_FILE: marks the checkpoints that it names. The collector makes up for a mark that a full disk refused.
history_mark() {
	local ids id mark
	history_ids_in ids "$1"
	history_mark_name mark "$1"
	for id in "${ids[@]}"; do
		{ : >>"$HISTORY/checkpoints/$id/$mark"; } 2>/dev/null || true
	done
}

# history_unmark RECORD_FILE ID...
history_unmark() {
	local id mark
	history_mark_name mark "$1"
	for id in "${@:2}"; do rm -f -- "$HISTORY/checkpoints/$id/$mark"; done
}

history_is_marked() {
	local marks=("$HISTORY/checkpoints/$1"/named-by.*)
	((${#marks[@]} > 0))
}

# history_load_named MAP: the checkpoints that some record names, as keys.
history_load_named() {
	local -n named_checkpoints=$1
	local file ids id
	for file in "$HISTORY"/{snapshots,runs}/*.json; do
		history_ids_in ids "$file"
		# shellcheck disable=SC2034 # The caller's map.
		for id in "${ids[@]}"; do named_checkpoints["$id"]=1; done
	done
}

# The checkpoints that are kept although no record names them, one a line.
history_strays() {
	local folder
	local -A named=()
	history_load_named named
	for folder in "$HISTORY"/checkpoints/*; do
		if [[ -z ${named[${folder##*/}]-} ]] && history_is_marked "${folder##*/}"; then printf '%s\n' "${folder##*/}"; fi
	done
}

# Version 0.1.0 wrote no marks, so they are added once. A checkpoint of that version which no record names may belong to
# a lost record, and is marked as unknown.
history_mark_earlier() {
	local file folder
	if [[ -e $HISTORY/marked ]]; then return 0; fi
	for file in "$HISTORY"/{snapshots,runs}/*.json; do history_mark "$file"; done
	for folder in "$HISTORY"/checkpoints/*; do
		history_is_marked "${folder##*/}" || { : >"$folder/named-by.unknown"; } 2>/dev/null || return 0
	done
	{ : >"$HISTORY/marked"; } 2>/dev/null || true
}
