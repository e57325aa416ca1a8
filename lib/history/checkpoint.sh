# Checkpoints: copies of a shared folder, in which unchanged files are hard links to earlier ones.
# helpers/checkpoint decides what to copy and rsync copies it, both confined. A checkpoint holds:
#
#   key        the folder's root and the paths below it that are covered (none for all), NUL after each
#   manifest   every path with its mode, times and identity
#   tree/      the files
#   like       the checkpoint that it is compared with, if any
#   pin        which folder was at the root's path (lib/share/pins.sh)
#   base, mark if it is a delta (lib/history/delta.sh)
#   authors    if it ends a run: which of the run's changes the host made (lib/history/authors.sh)
#
# A share is only ever bound by its root, as the guest decides where the paths below that lead.

use base/confined base/folders base/json base/progress settings/read runtime/running share/mounts share/pins
use vm/pause history/delta history/folder

# By ID, why a checkpoint of this command could not be made: limit, space or error.
declare -gA CHECKPOINT_FAULT=()

# A copy is whole only if the guest can be paused, and works in the very folders that are at the box's paths.
checkpoint_require_reachable_guest() {
	vm_refuse_cut_off
	pins_require
}

# checkpoint_roots ARRAY: checkpoint_list_roots, for a command that is about to save or change them.
checkpoint_roots() {
	checkpoint_require_reachable_guest
	checkpoint_list_roots "$1"
}

# checkpoint_list_roots ARRAY: the box's writable folders, without those that lie inside another.
checkpoint_list_roots() {
	local index root all=()
	if vm_running; then mounts_load_running; else mounts_load; fi
	for index in "${!MOUNT_HOSTS[@]}"; do
		[[ ${MOUNT_WRITABLE[index]} == true ]] || continue
		root=${MOUNT_HOSTS[index]}
		vm_running || IFS= read -rd '' root < <(realpath -zm -- "$root")
		all+=("$root")
	done
	outermost_paths "$1" "${all[@]}"
}

# checkpoint_read_key ARRAY ID: fails if the key is missing, empty or cut short.
checkpoint_read_key() {
	local -n key_words=$1
	local word=''
	key_words=()
	[[ -f $HISTORY/checkpoints/$2/key ]] || return 1
	while IFS= read -rd '' word; do key_words+=("$word"); done <"$HISTORY/checkpoints/$2/key"
	[[ -z $word && ${key_words[0]-} == /* ]]
}

# checkpoint_key ARRAY ID: its folder's root, and then the paths below that which it covers (none for all).
checkpoint_key() {
	checkpoint_read_key "$1" "$2" || die "$HISTORY/checkpoints/$2/key is missing or damaged"
}

# checkpoint_root VARIABLE ID
checkpoint_root() {
	local root_key
	checkpoint_key root_key "$2"
	printf -v "$1" '%s' "${root_key[0]}"
}

# checkpoint_damage VARIABLE ID [list-only]: the file without which it cannot be used, or '' if it is sound.
checkpoint_damage() {
	local damage_path=$HISTORY/checkpoints/$2 status=0
	# shellcheck disable=SC2034 # Only the status is needed.
	local unused_key
	if ! checkpoint_read_key unused_key "$2"; then
		damage_path+=/key
	elif [[ ! -d $damage_path/tree && ${3-} != list-only ]]; then
		damage_path+=/tree
	else
		checkpoint_confined -- check "/checkpoints/$2" || status=$?
		((status == 0 || status == 3)) || die "cannot look at $damage_path"
		if ((status == 3)); then damage_path+=/manifest; else damage_path=''; fi
	fi
	printf -v "$1" '%s' "$damage_path"
}

# checkpoint_new VARIABLE LIKE ROOT [SCOPE...]: an empty one. LIKE is the one that it will be compared with, or ''.
checkpoint_new() {
	local new_id=${EPOCHREALTIME/[.,]/}-$SRANDOM
	local folder=$HISTORY/checkpoints/$new_id
	{ mkdir -- "$folder" && printf '%s\0' "${@:3}" >"$folder/key" && printf '%s\n' "$2" >"$folder/like"; } 2>/dev/null ||
		die "cannot write in $HISTORY" "$FULL_DISK_ADVICE"
	{ pins_print_lasting "$3" >"$folder/pin"; } 2>/dev/null || true
	printf -v "$1" '%s' "$new_id"
}

# checkpoint_new_like VARIABLE LIKE [SCOPE...]: an empty one of the same folder as LIKE, and by default of the same paths.
checkpoint_new_like() {
	local like_key
	checkpoint_key like_key "$2"
	if (($# > 2)); then like_key=("${like_key[0]}" "${@:3}"); fi
	checkpoint_new "$1" "$2" "${like_key[@]}"
}

# Passes on what the helper says, with the checkpoints under the names that they have outside its sandbox.
checkpoint_messages() {
	local line
	while IFS= read -r line; do note "${line/#'aibox-checkpoint: /checkpoints/'/"aibox: $HISTORY/checkpoints/"}"; done
}

# checkpoint_confined [SANDBOX_OPTION...] -- WORD...: runs the helper, with all the checkpoints at /checkpoints.
checkpoint_confined() {
	local options=()
	while [[ $1 != -- ]]; do options+=("$1") && shift; done
	[[ -x $AIBOX_BIN/aibox-checkpoint ]] || helper checkpoint
	confined --any-mode --read "$AIBOX_BIN/aibox-checkpoint" /aibox-checkpoint --write "$HISTORY/checkpoints" /checkpoints \
		"${options[@]}" -- /aibox-checkpoint "${@:2}" 2> >(checkpoint_messages)
}

# checkpoint_helper [--write] ID WORD...: runs the helper in that checkpoint, with its folder at /share.
checkpoint_helper() {
	local access=--read root
	if [[ $1 == --write ]]; then access=$1 && shift; fi
	checkpoint_root root "$1"
	checkpoint_confined "$access" "$root" /share --chdir "/checkpoints/$1" -- "${@:2}"
}

# checkpoint_scan ID FILE: lists the folder. This runs git, so nothing can be written, and the
# folder has its real path, by which worktrees name their repositories.
checkpoint_scan() {
	local folder=$HISTORY/checkpoints/$1 words=() sandbox=() names guest_only name like key above status=0
	checkpoint_key key "$1"
	above=${key[0]}
	[[ -x $AIBOX_BIN/aibox-checkpoint ]] || helper checkpoint
	config_list names snapshots.skip
	config_list guest_only guest-only
	for name in "${names[@]}" "${guest_only[@]}"; do words+=(--skip "$name"); done
	for name in "${key[@]:1}"; do words+=(--scope "$name"); done
	read -r like <"$folder/like"
	[[ -z $like ]] || words+=(--like "/checkpoints/$like")
	if [[ -s $folder/manifest ]]; then words+=(--like "/checkpoints/$1"); fi
	delta_scan_options sandbox words "$1"
	while [[ $above == */* ]]; do
		above=${above%/*}
		if [[ -e $above/.git ]]; then words+=(--in-repository); fi
	done
	confined --any-mode --read "$AIBOX_BIN/aibox-checkpoint" /aibox-checkpoint --read "${key[0]}" "${key[0]}" \
		--read "$HISTORY/checkpoints" /checkpoints "${sandbox[@]}" -- /aibox-checkpoint scan "${key[0]}" "${words[@]}" \
		>"$folder/$2" 2> >(checkpoint_messages) || status=$?
	((status == 0)) || rm -f -- "$folder/$2"
	return "$status"
}

# checkpoint_sources ARRAY ID: the checkpoints to link to: the newest of each overlapping part of the
# folder, and the one that each was compared with, which a revert may have brought back since.
checkpoint_sources() {
	local -n found_sources=$1
	local -A seen=()
	local all=("$HISTORY"/checkpoints/*) index key like root scope part
	checkpoint_key key "$2"
	root=${key[0]} scope=/${key[1]-}
	found_sources=()
	for ((index = ${#all[@]} - 1; index >= 0; index--)); do
		[[ -d ${all[index]}/tree && ${all[index]##*/} != "$2" ]] || continue
		if ! checkpoint_read_key key "${all[index]##*/}"; then
			warn "${all[index]}/key is missing or damaged, so that checkpoint cannot be used"
			continue
		fi
		part=/${key[1]-}
		[[ ${key[0]} == "$root" && -z ${seen[$part]-} ]] || continue
		path_within "$part" "$scope" || path_within "$scope" "$part" || continue
		seen[$part]=1
		found_sources+=("/checkpoints/${all[index]##*/}")
		{ read -r like <"${all[index]}/like"; } 2>/dev/null || continue
		if [[ -n $like && -d $HISTORY/checkpoints/$like/tree ]]; then found_sources+=("/checkpoints/$like"); fi
	done
	read -r like <"$HISTORY/checkpoints/$2/like"
	[[ -z $like ]] || found_sources+=("/checkpoints/$like")
}

# checkpoint_rsync FROM TO SANDBOX_OPTION...: copies the paths on stdin, whatever their size and time.
checkpoint_rsync() {
	confined --any-mode "${@:3}" -- rsync --links --perms --times --specials --sparse --inplace --ignore-times \
		--no-implied-dirs --from0 --files-from=- "$1/" "$2/"
}

# checkpoint_pass ID first|last LIMIT: the status is 3 over the limit, 4 with too little space, and 5 for a delta
# that has to be whole.
checkpoint_pass() {
	local folder=$HISTORY/checkpoints/$1 sources root report bytes status=0
	checkpoint_root root "$1"
	progress_stage 'listing the files'
	checkpoint_scan "$1" scan || return
	checkpoint_sources sources "$1"
	progress_stage 'looking for changes'
	checkpoint_helper "$1" fill /share "$3" "${sources[@]}" || return
	[[ -s $folder/wanted ]] || return 0
	checkpoint_number bytes "$1" added_bytes
	progress_stage "copying $(human_size "$bytes")"
	report=$(checkpoint_rsync /share /tree --read "$root" /share --write "$folder/tree" /tree <"$folder/wanted" 2>&1) || status=$?
	if [[ $report == *'No space left'* || $report == *'quota exceeded'* ]]; then return 4; fi
	# 23 and 24 mean that files changed meanwhile. Reading the copies back finds which.
	if ((status != 0 && status != 23 && status != 24)); then
		warn "rsync ended with status $status" "${report:0:2000}"
		return 1
	fi
	progress_stage 'checking the copies'
	checkpoint_helper "$1" seal /share "$2"
}

# checkpoint_pass_or_whole ID first|last LIMIT: a delta's size is known only roughly, so a whole one judges the limit.
checkpoint_pass_or_whole() {
	local base bytes status=0
	delta_base base "$1"
	if [[ -n $base ]]; then
		checkpoint_number bytes "$base" bytes
		checkpoint_pass "$1" "$2" "$(($3 < 0 ? -1 : $3 > bytes ? $3 - bytes : 0))" || status=$?
		((status == 3 || status == 5)) || return "$status"
		delta_give_up "$1"
	fi
	checkpoint_pass "$@"
}

# checkpoint_number VARIABLE ID NAME: from its summary.
checkpoint_number() {
	local summary=
	[[ ! -f $HISTORY/checkpoints/$2/summary ]] || read -r summary <"$HISTORY/checkpoints/$2/summary" || true
	if [[ ${summary##*\]} =~ \"$3\":([0-9]+) ]]; then printf -v "$1" '%s' "${BASH_REMATCH[1]}"; else printf -v "$1" 0; fi
}

# checkpoint_fill first|last LIMIT ID...: one pass of copying into those checkpoints, which share the limit (-1 for none).
checkpoint_fill() {
	local id status limit=$2 bytes
	for id in "${@:3}"; do
		[[ -z ${CHECKPOINT_FAULT[$id]-} ]] || continue
		status=0
		checkpoint_pass_or_whole "$id" "$1" "$limit" || status=$?
		case $status in
		0) ;;
		3) CHECKPOINT_FAULT[$id]=limit ;;
		4) CHECKPOINT_FAULT[$id]=space ;;
		*) CHECKPOINT_FAULT[$id]=error ;;
		esac
		if ((status != 0)); then
			rm -rf -- "$HISTORY/checkpoints/$id"/{tree,manifest,wanted}
			continue
		fi
		checkpoint_number bytes "$id" bytes
		((limit < 0)) || limit=$((limit > bytes ? limit - bytes : 0))
		[[ $1 == first ]] || rm -f -- "$HISTORY/checkpoints/$id"/{scan,wanted}
	done
}

# checkpoint_copy_ahead LIMIT ID...: copies while the guest still runs, so that its pause can be short.
checkpoint_copy_ahead() {
	if vm_running; then checkpoint_fill first "$@"; fi
}

# checkpoint_capture LIMIT ID...: fills new checkpoints, and leaves the guest paused for the caller to resume.
checkpoint_capture() {
	checkpoint_copy_ahead "$@"
	vm_pause
	checkpoint_fill last "$@"
}

# checkpoint_explain ARRAY ID: why it could not be made, and what to do about it.
checkpoint_explain() {
	local -n explanation=$1
	local size limit
	# shellcheck disable=SC2034 # The caller's array.
	case ${CHECKPOINT_FAULT[$2]} in
	limit)
		checkpoint_number size "$2" bytes
		limit=$(human_size "${CONFIG['snapshots.share-limit']}")
		explanation=("it holds $(human_size "$size"), and snapshots.share-limit is $limit for all folders together"
		"raise the limit: $(box_command config set snapshots.share-limit SIZE)"
		"or leave out what can be rebuilt: $(box_command config add snapshots.skip NAME)")
		;;
	space)
		checkpoint_number size "$2" added_bytes
		if ((size > 0)); then size=" for $(human_size "$size") more"; else size=; fi
		explanation=("there is too little free space in $DATA_DIR$size" "see what takes it: aibox disk")
		;;
	*) explanation=("it could not be read or copied") ;;
	esac
}

# checkpoint_folder VARIABLE ID: what it covers, for people.
checkpoint_folder() {
	local folder_key
	checkpoint_key folder_key "$2"
	if ((${#folder_key[@]} == 2)); then folder_key[0]+=/${folder_key[1]}; fi
	printf -v "$1" '%s' "${folder_key[0]}"
}

# checkpoint_warn ID...: says what these new checkpoints do not cover.
checkpoint_warn() {
	local id lines where count
	for id; do
		checkpoint_folder where "$id"
		if [[ -n ${CHECKPOINT_FAULT[$id]-} ]]; then
			checkpoint_explain lines "$id"
			warn "$where is NOT covered: ${lines[0]}" "${lines[@]:1}"
			continue
		fi
		checkpoint_number count "$id" unsaved
		((count > 0)) || continue
		checkpoint_root where "$id"
		warn "$count paths in $where are NOT covered, being unreadable, too deep or devices:" \
			"$(history_jq '.unsaved_paths[:5][] | shown' -r "$HISTORY/checkpoints/$id/summary")"
	done
}

# checkpoint_json ID: its member of a snapshot's "folders".
checkpoint_json() {
	local summary='{"unsaved_paths":[],"unsaved":0,"skipped":0,"files":0,"bytes":0,"added_bytes":0}' id=$1 scope scopes=''
	local key fault=${CHECKPOINT_FAULT[$1]-}
	checkpoint_key key "$1"
	for scope in "${key[@]:1}"; do json_string scope "$scope" && scopes+=${scopes:+,}$scope; done
	if [[ -z $fault ]]; then read -r summary <"$HISTORY/checkpoints/$1/summary"; else id=; fi
	printf '{'
	json_members host "${key[0]}" checkpoint "$id" reason "$fault"
	printf ',"only":[%s],%s' "$scopes" "${summary#\{}"
}

# Removes the folder in which an interrupted restore was gathering files.
checkpoint_remove_staging() {
	local words
	[[ -f $HISTORY/staging ]] || return 0
	mapfile -d '' words <"$HISTORY/staging"
	if [[ ! ${words[1]-} =~ ^\.aibox-restore-[0-9]+$ ]]; then
		warn "$HISTORY/staging is damaged" 'a folder named .aibox-restore-NUMBER may be left in the share; it holds only copies'
		words=('')
	fi
	if [[ -d ${words[0]} ]] && ! confined --any-mode --write "${words[0]}" /share -- rm -rf -- "/share/${words[1]}" 2>/dev/null; then
		warn "cannot remove ${words[0]}/${words[1]}, which holds only copies"
	fi
	rm -f -- "$HISTORY/staging"
}
