# Which runs are kept. All of this goes between history_begin and history_end.

use settings/read history/delta history/folder history/runs-live history/store

# A run is spare unless it is still going, is the newest of its kind in its repository, or belongs to an undo that was
# interrupted. Undos, runs that changed files and other runs are counted apart, so that none pushes out another kind.
# shellcheck disable=SC2016 # For jq.
RUNS_PRUNE_JQ='
	def older($keep):
		($live + [.[] | select($unfinished and .kind == "undo" and .ended == null) | .id, .undoes]) as $needed
		| [map(select(.id | IN($live[]) | not)) | group_by([.folder, .kind, .before == null or .files.paths == 0])[] | .[:-$keep][]]
		| map(select(.id | IN($needed[]) | not)) | sort_by(-.id);'

# runs_prune_query FILTER: it gets all the records, and can use "older(KEEP)", which puts the newest first.
runs_prune_query() {
	local live unfinished=false
	live=$(runs_live)
	if [[ -f $HISTORY/unfinished ]]; then unfinished=true; fi
	history_query runs "$RUNS_PRUNE_JQ $1" --argjson live "$live" --argjson unfinished "$unfinished"
}

# The IDs of the runs that may go at all, one a line.
runs_spare() {
	runs_prune_query 'older(1)[].id'
}

# runs_remove ID...
runs_remove() {
	local id
	(($#)) || return 0
	for id; do history_drop runs "$id"; done
	history_collect_checkpoints
}

# runs_own_bytes VARIABLE CHECKPOINT NEXT: the space that deleting it would free, which is what it does not share with
# the next checkpoint of its folder. Measuring reads every name in both, so the figure is cached until NEXT changes.
runs_own_bytes() {
	local folder=$HISTORY/checkpoints/$2 beside='' own_bytes='' base next_base
	{ read -r beside own_bytes <"$folder/size"; } 2>/dev/null || beside=''
	if [[ $beside != "$3" || ! $own_bytes =~ ^(0|[1-9][0-9]*)$ ]]; then
		delta_base base "$2"
		delta_base next_base "$3"
		# A base counts for the last delta that rests on it, and is not even read for the others.
		if [[ $next_base == "$2" ]]; then
			printf -v "$1" 0
			return
		fi
		if [[ $next_base == "$base" ]]; then base='' next_base=''; fi
		own_bytes=$(env -C "${folder%/*}" du -sB1 -- "$3" ${next_base:+"$next_base"} "$2" ${base:+"$base"} 2>/dev/null |
			awk -v kept=" $3 $next_base " '!index(kept, " " $2 " ") { sum += $1 } END { printf "%.0f", sum }') || true
		{ echo "$3 ${own_bytes:=0}" >"$folder/size"; } 2>/dev/null || true
	fi
	printf -v "$1" '%d' "${own_bytes:-0}"
}

# The spare runs that do not fit in snapshots.runs-limit, where the newer have the first claim. Once one of a
# repository does not fit, its older ones go too, since undo steps back through them in order.
runs_over_limit() {
	local spare id repository checkpoints pair bytes size room=${CONFIG['snapshots.runs-limit']} full=()
	# shellcheck disable=SC2016 # For jq.
	spare=$(runs_prune_query '
		([.[].folder] | unique) as $folders
		| ([group_by(.folder)[] | [.[] | .before, .after | strings] | sort | range(length) as $at | {key: .[$at], value: .[$at + 1]}] | from_entries) as $next
		| older(1)[] | .folder as $folder
		| "\(.id) \($folders | index([$folder])) \([.before, .after | strings | "\(.)/\($next[.] // "none")"] | join(" "))"')
	while read -r id repository checkpoints && [[ -n $id ]]; do
		size=0
		for pair in $checkpoints; do
			[[ -z ${full[repository]-} ]] || break
			runs_own_bytes bytes "${pair%/*}" "${pair#*/}"
			size=$((size + bytes))
		done
		((size <= room)) || full[repository]=true
		if [[ -n ${full[repository]-} ]]; then echo "$id"; else room=$((room - size)); fi
	done <<<"$spare"
}

# shellcheck disable=SC2086 # The IDs are numbers.
runs_prune() {
	local records=("$HISTORY"/runs/*.json) ids
	((${#records[@]} > 1)) || return 0
	if ((${#records[@]} > CONFIG['snapshots.keep'])); then
		ids=$(runs_prune_query "older(${CONFIG['snapshots.keep']})[].id")
		runs_remove $ids
	fi
	ids=$(runs_over_limit)
	[[ -n $ids ]] || return 0
	runs_remove $ids
	note "Older runs may take $(human_size "${CONFIG['snapshots.runs-limit']}") (snapshots.runs-limit), so these can no longer be undone: ${ids//$'\n'/, }"
}
