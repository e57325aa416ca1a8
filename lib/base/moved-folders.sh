# Noticing that a box's folder has a new path. A store that goes by paths keeps a record of what its folders were:
#
#   "aibox-folders 1", then IDENTITY and PATH for each folder that it has had, then "end", with NUL after each
#
# An identity is the inode and the time of its birth. A rename keeps both; a device's number does not outlive a reboot.

MOVES_FORMAT='aibox-folders 1'

# After moves_find: the old path of each folder that has moved, by its new one; the folders that the store has never
# had; and the identities, as they were and as they are to be saved, where that of a path that was left behind is empty.
declare -gA MOVES=() MOVES_RECORDED=() MOVES_IDENTITIES=()
declare -ga MOVES_NEW=()

# moves_identity VARIABLE FOLDER: "-" where the file system keeps no time of birth, since an inode alone is soon used again.
moves_identity() {
	local moves_found
	moves_found=$(stat -c %i:%.9W -- "$2" 2>/dev/null) || moves_found=-
	[[ $moves_found == *:[1-9]* ]] || moves_found=-
	printf -v "$1" '%s' "$moves_found"
}

# moves_read RECORD PATHS_FUNCTION: with no record, the function prints the store's folders, with NUL after each.
moves_read() {
	local fields=() index path
	MOVES_RECORDED=()
	if [[ -f $1 ]]; then mapfile -d '' fields <"$1"; fi
	if [[ ${fields[0]-} == "$MOVES_FORMAT" && ${fields[-1]} == end ]]; then
		for ((index = 1; index + 2 < ${#fields[@]}; index += 2)); do MOVES_RECORDED[${fields[index + 1]}]=${fields[index]}; done
		return
	fi
	if [[ -e $1 ]]; then warn "$1 is damaged, so it is made anew"; fi
	while IFS= read -rd '' path; do MOVES_RECORDED[$path]=-; done < <("$2")
	rm -f -- "$1"
}

# moves_find_source VARIABLE FOLDER IDENTITY LIKENESS_FUNCTION LEFT...: which of the folders that have left the box it was,
# or nothing. A move to another disk changes the identity, so a folder that has gone also counts, if the function agrees.
moves_find_source() {
	local left
	printf -v "$1" ''
	for left in "${@:5}"; do
		if [[ $3 != - && ${MOVES_IDENTITIES[$left]-} == "$3" ]]; then
			printf -v "$1" '%s' "$left"
			return
		fi
	done
	[[ -z ${MOVES_RECORDED[$2]-} ]] || return 0
	for left in "${@:5}"; do
		[[ -n ${MOVES_IDENTITIES[$left]-} && (! -e $left || $left -ef $2) ]] || continue
		"$4" "$left" "$2" || continue
		printf -v "$1" '%s' "$left"
		return
	done
}

# moves_find RECORD PATHS_FUNCTION LIKENESS_FUNCTION FOLDER...: the folders are all that the box has now, even if missing.
# shellcheck disable=SC2034 # MOVES is read by the callers.
moves_find() {
	local folder identity source left=()
	local -A present=()
	moves_read "$1" "$2"
	MOVES=() MOVES_NEW=() MOVES_IDENTITIES=()
	for folder in "${@:4}"; do present[$folder]=1; done
	for folder in "${!MOVES_RECORDED[@]}"; do
		MOVES_IDENTITIES[$folder]=${MOVES_RECORDED[$folder]}
		[[ -n ${present[$folder]-} ]] || left+=("$folder")
	done
	for folder in "${@:4}"; do
		[[ -d $folder ]] || continue
		moves_identity identity "$folder"
		moves_find_source source "$folder" "$identity" "$3" "${left[@]}"
		if [[ -n $source ]]; then
			MOVES[$folder]=$source
			MOVES_IDENTITIES[$source]=
		elif [[ -z ${MOVES_RECORDED[$folder]-} ]]; then
			MOVES_NEW+=("$folder")
		fi
		MOVES_IDENTITIES[$folder]=$identity
	done
}

moves_print() {
	local folder
	printf '%s\0' "$MOVES_FORMAT"
	for folder in "${!MOVES_IDENTITIES[@]}"; do
		[[ -z ${MOVES_IDENTITIES[$folder]} ]] || printf '%s\0' "${MOVES_IDENTITIES[$folder]}" "$folder"
	done
	printf 'end\0'
}

# moves_save RECORD: once the store has followed. A full disk must not stop the commands that free it, and the next one saves.
moves_save() {
	local folder changed=false
	[[ -e $1 ]] || changed=true
	for folder in "${!MOVES_IDENTITIES[@]}"; do
		[[ ${MOVES_IDENTITIES[$folder]} == "${MOVES_RECORDED[$folder]-}" ]] || changed=true
	done
	if $changed; then attempt _ write_file "$1" moves_print 2>/dev/null; fi
}
