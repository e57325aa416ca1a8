# Copying the user's files for a box. They go to /aibox/settings/files, each under the path that it is to have in the
# guest, and services/guest/take-files puts them there.

use base/folders base/path-identity share/mounts home/left-behind home/off-limits

# The copies lie in the runtime folder, which is in memory.
BRING_MIB=16
BRING_FILES=5000
BRING_LINK_DEPTH=4

# is_mounted_in_guest GUEST_PATH: nothing is put there, since it would be written into one of the user's folders.
is_mounted_in_guest() {
	local folder
	for folder in "${MOUNT_GUESTS[@]}"; do
		if path_within "$1" "$folder"; then return 0; fi
	done
	return 1
}

# bring_text VARIABLE SETTINGS_FOLDER FILE: its content, or nothing if it is missing or may not be brought.
bring_text() {
	local bring_obstacle
	printf -v "$1" ''
	[[ -e $3 ]] || return 0
	off_limits_find_obstacle bring_obstacle "$3"
	if [[ -n $bring_obstacle ]]; then
		leave_behind "$2" "$3" "$bring_obstacle"
	elif [[ -f $3 && -r $3 ]]; then
		IFS= read -rd '' -n $((BRING_MIB << 20)) "$1" <"$3" || true
	fi
}

# bring SETTINGS_FOLDER HOST_PATH GUEST_PATH [LINKS_FOLLOWED]: a file, or a folder with what its links lead to.
bring() {
	local obstacle real
	if is_mounted_in_guest "$3"; then return 0; fi
	off_limits_find_obstacle obstacle "$2"
	real=${RESOLVED[$2]}
	[[ -n $obstacle || (-r $real && (-f $real || -d $real)) ]] || obstacle='it is missing, or cannot be read'
	((${4:-0} <= BRING_LINK_DEPTH)) || obstacle="it lies behind more than $BRING_LINK_DEPTH links"
	if [[ -n $obstacle ]]; then leave_behind "$1" "$2" "$obstacle"; else bring_checked "$1" "$real" "$3" "${4:-0}"; fi
}

# bring_checked SETTINGS_FOLDER REAL_PATH GUEST_PATH LINKS_FOLLOWED
bring_checked() {
	local type size name files=() links=() bytes=0 copy=$1/files$3
	while read -rd '' type size && IFS= read -rd '' name; do
		if [[ $name == *[\\[:cntrl:]]* ]] || is_mounted_in_guest "$3/$name"; then
			continue
		elif path_is_secret "$2${name:+/$name}"; then
			leave_behind "$1" "$2/$name" 'it usually holds logins or keys'
		elif [[ $type == l ]]; then
			links+=("$name")
		else
			files+=("$name") bytes=$((bytes + size))
		fi
		if ((bytes > BRING_MIB << 20 || ${#files[@]} + ${#links[@]} > BRING_FILES)); then
			leave_behind "$1" "$2" "it has more than $BRING_MIB MiB or $BRING_FILES files"
			return 0
		fi
	done < <(find -P "$2" -name .git -prune -o \( -type l -o -type f -readable \) -printf '%y %s\0%P\0' 2>/dev/null)
	if [[ -f $2 ]]; then
		((${#files[@]} == 0)) || { mkdir -p -- "${copy%/*}" && cp -fT -- "$2" "$copy"; }
	elif ((${#files[@]})); then
		mkdir -p -- "$copy"
		printf '%s\0' "${files[@]}" | rsync --perms --chmod=u+rwX --ignore-times --from0 --files-from=- -- "$2/" "$copy/"
	fi
	for name in "${links[@]}"; do bring "$1" "$2/$name" "$3/$name" $(($4 + 1)); done
}

# bring_link_targets SETTINGS_FOLDER HOST_FOLDER GUEST_FOLDER: for a mounted folder. What a link in it leads to is put
# where that link points in the guest.
bring_link_targets() {
	local name target
	while IFS= read -rd '' name && IFS= read -rd '' target; do
		[[ $target == /* ]] || target=$3/$name/../$target
		target=$(realpath -sm -- "$target")
		bring "$1" "$2/$name" "$target" 1
	done < <(find -H "$2" -name .git -prune -o -type l -printf '%P\0%l\0' 2>/dev/null)
}

# bring_finish SETTINGS_FOLDER: takes out the files that hold a key, and lists the rest with their sums.
bring_finish() {
	local file
	[[ -d $1/files ]] || return 0
	while IFS= read -rd '' file; do
		rm -f -- "$file"
		leave_behind "$1" "${file#"$1"/files} in the box" 'it seems to hold a key or a token'
	done < <(grep -rlZE -e "$SECRET_TEXT" -- "$1/files")
	env -C "$1/files" find . -type f -exec sha256sum {} + | sort -k 2 >"$1/files.sums"
}
