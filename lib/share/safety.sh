# Which folders a box may be given. The guest is taken to do its worst with each of them.

use base/folders base/path-identity settings/read share/mounts share/pins

declare -ga OTHER_BOXES=() OTHER_FOLDERS=()
# What vet_survey_boxes has read of all boxes, so that checking each box does not read all the others again.
declare -ga SURVEYED_BOXES=() SURVEYED_FOLDERS=()
VET_SURVEYED=false
# The pairs of folders that were found to be apart, so that each pair is checked once and not from both sides.
declare -gA VET_APART=()
# The mounts of the global settings that no box can redirect with a link. That is the same for every box, so it is
# checked once.
declare -gA VET_UNSTEERED=()

GUEST_SYSTEM_FOLDERS=(/bin /etc /lib /lib64 /sbin /tmp /usr/bin /usr/lib /usr/local/bin /usr/sbin /var/lib /var/tmp /home/agent)
GUEST_RESERVED_FOLDERS=(/aibox /dev /proc /sys /opt/aibox /run/aibox /run/systemd /var/lib/aibox)

# The writable folders of the current box, as configured and as running, each ending in NUL.
print_writable_folders() {
	(config_load && mounts_load && mounts_print_writable) 2>/dev/null || true
	[[ -f $BOX_RUN/mounts ]] || return 0
	mounts_load_running
	mounts_print_writable
	pins_print_moved_writable
}

# vet_load_other_boxes [OWN_BOX]: lists the writable folders of every box but that one, by default the current one.
vet_load_other_boxes() {
	local own=${1-$BOX} name folder index
	OTHER_BOXES=() OTHER_FOLDERS=()
	if $VET_SURVEYED; then
		for index in "${!SURVEYED_BOXES[@]}"; do
			name=${SURVEYED_BOXES[index]}
			[[ $name == "$own" ]] || OTHER_BOXES+=("$name") OTHER_FOLDERS+=("${SURVEYED_FOLDERS[index]}")
		done
		return 0
	fi
	for name in $(box_names); do
		if [[ $name == "$own" ]]; then continue; fi
		while IFS= read -rd '' folder; do
			OTHER_BOXES+=("$name") OTHER_FOLDERS+=("$folder")
		done < <(box_paths "$name" && print_writable_folders)
	done
	# A box with a fault in its file still has its share.
	while IFS= read -rd '' name && IFS= read -rd '' folder; do
		[[ $name == "$own" ]] || OTHER_BOXES+=("$name") OTHER_FOLDERS+=("$folder")
	done < <(config_shares 2>/dev/null)
}

# vet_survey_boxes GLOBAL_FILE: before every box is checked against that file. Call it in a subshell, since its
# findings are believed from then on.
vet_survey_boxes() {
	local mount folder
	vet_load_other_boxes ''
	VET_SURVEYED=true SURVEYED_BOXES=("${OTHER_BOXES[@]}") SURVEYED_FOLDERS=("${OTHER_FOLDERS[@]}")
	VET_UNSTEERED=()
	while IFS= read -rd '' mount; do
		for folder in "${SURVEYED_FOLDERS[@]}"; do
			if folder_steers "$folder" "$mount"; then continue 2; fi
		done
		VET_UNSTEERED[$mount]=1
	done < <(exec 2>/dev/null && config_load "$1" '' && mounts_load && ((${#MOUNT_HOSTS[@]})) && printf '%s\0' "${MOUNT_HOSTS[@]}")
}

# refuse_folder CAUSE [FIX...]: for the folder that vet_mount is looking at.
refuse_folder() {
	die "cannot share $VETTED: $1" "${@:2}" "$VETTED_FIX"
}

vet_exists() {
	[[ -e $1 ]] || refuse_folder 'there is no such folder'
	[[ -d $1 ]] || refuse_folder 'it is a file, not a folder'
	[[ -r $1 && -x $1 ]] || refuse_folder 'you may not read it'
}

vet_not_private() {
	local path
	if folder_holds "$1" "$HOME"; then refuse_folder 'it is your home folder, or holds it'; fi
	for path in "$HOME"/.{ssh,aws,gnupg}; do
		if folders_overlap "$1" "$path"; then refuse_folder "$path holds credentials, and is never mounted"; fi
	done
	for path in "$CONFIG_DIR" "$DATA_DIR" "$STATE_DIR" "$RUN_DIR" "/tmp/aibox-$EUID" "/run/user/$EUID/aibox" \
		"$AIBOX_ROOT" "$GLOBAL_CONFIG" "$CONFIG_DIR"/boxes{,/*.yaml}; do
		# A box's file needs its own check only if it is a link. Otherwise the check of its folder covers it.
		[[ $path != "$CONFIG_DIR"/boxes/* || -L $path ]] || continue
		if folders_overlap "$1" "$path" || folder_steers "$1" "$path"; then
			refuse_folder "it holds or lies inside $path, which belongs to aibox itself"
		fi
	done
	for path in /proc /sys; do
		if folder_holds "$path" "$1"; then refuse_folder "it is part of $path"; fi
	done
	if folder_holds "$1" /dev; then refuse_folder "it holds the host's devices"; fi
}

vet_runs_nothing() {
	local path folders
	for path in "$HOME"/.[!.]*/ "$USER_CONFIG_DIR" "$USER_DATA_DIR"; do
		if folders_overlap "$1" "$path" || folder_steers "$1" "$path"; then
			refuse_folder "programs on the host take their settings from ${path%/}, so it can only be mounted read-only"
		fi
	done
	IFS=: read -ra folders <<<"${CALLER_ENV[PATH]-}:$PATH"
	for path in "${folders[@]}"; do
		[[ $path == /* ]] || continue
		if folder_holds "$1" "$path" || folder_steers "$1" "$path"; then
			refuse_folder "$path is on your PATH, so the host would run what the guest puts there" \
				'take it off PATH (for a Python environment: deactivate), and try again'
		fi
	done
}

# vet_against_other_boxes FOLDER WRITABLE
vet_against_other_boxes() {
	local index other
	if ! $2 && [[ -n ${VET_UNSTEERED[$1]-} ]]; then return 0; fi
	for index in "${!OTHER_FOLDERS[@]}"; do
		other=${OTHER_FOLDERS[index]}
		if $2 && folders_overlap "$1" "$other"; then
			refuse_folder "it overlaps $other, which box '${OTHER_BOXES[index]}' can write" \
				"use that box: aibox -b ${OTHER_BOXES[index]}"
		fi
		if folder_steers "$other" "$1"; then
			refuse_folder "box '${OTHER_BOXES[index]}' can write in $other, and could put a link in its place"
		fi
	done
}

# vet_pair WRITABLE_INDEX OTHER_INDEX
vet_pair() {
	local outer=${MOUNT_HOSTS[$1]} inner=${MOUNT_HOSTS[$2]}
	[[ -z ${VET_APART["${#outer} $outer$inner"]-} ]] || return 0
	if folder_holds "$outer" "$inner" || folder_steers "$outer" "$inner"; then
		refuse_folder "$inner is reached through $outer, where the guest can already change it"
	fi
	VET_APART["${#outer} $outer$inner"]=1
}

vet_guest_path() {
	local path fix
	fix="give it another place: $(box_command config add mounts "'{host: DIR, guest: /mnt/NAME, writable: true}'")"
	for path in "${GUEST_SYSTEM_FOLDERS[@]}" "${GUEST_RESERVED_FOLDERS[@]}"; do
		if path_within "$path" "$1"; then refuse_folder "as $1, it would hide the guest's own $path" "$fix"; fi
	done
	for path in "${GUEST_RESERVED_FOLDERS[@]}"; do
		if path_within "$1" "$path"; then refuse_folder "as $1, it would lie in the guest's own $path" "$fix"; fi
	done
}

# vet_mount existing|planned INDEX [FIX]: dies unless that entry of the MOUNT arrays is safe. A planned folder may be
# missing, since setup is about to make it. FIX is the advice for a box that is not made yet. Needs vet_load_other_boxes.
vet_mount() {
	local other state=$1
	shift
	VETTED=${MOUNT_HOSTS[$1]} VETTED_FIX="change the mounts: $(box_command config edit)"
	if (($1 == 0)) && has_share; then VETTED_FIX="choose a folder: $(box_command config set share DIR)"; fi
	[[ -f $BOX_CONFIG ]] || VETTED_FIX=${2:-choose another folder}
	vet_not_private "$VETTED"
	if [[ ${MOUNT_WRITABLE[$1]} == true ]]; then vet_runs_nothing "$VETTED"; fi
	vet_against_other_boxes "$VETTED" "${MOUNT_WRITABLE[$1]}"
	vet_guest_path "${MOUNT_GUESTS[$1]}"
	for other in "${!MOUNT_HOSTS[@]}"; do
		((other != $1)) || continue
		if [[ ${MOUNT_GUESTS[$1]} == "${MOUNT_GUESTS[other]}" ]]; then
			refuse_folder "two folders would both be ${MOUNT_GUESTS[$1]} in the guest"
		fi
		if [[ ${MOUNT_WRITABLE[other]} == true ]]; then vet_pair "$other" "$1"; fi
		if [[ ${MOUNT_WRITABLE[$1]} == true ]]; then vet_pair "$1" "$other"; fi
	done
	[[ $state == planned ]] || vet_exists "$VETTED"
}

# vet_mounts existing|planned [FIX]: vet_mount for each of them.
vet_mounts() {
	local index
	((${#MOUNT_HOSTS[@]})) || return 0
	vet_load_other_boxes
	for index in "${!MOUNT_HOSTS[@]}"; do vet_mount "$1" "$index" "${2-}"; done
}

# vet_out_of_reach FILE SETTING: dies if a guest could change or redirect a file that the host trusts, such as a
# certificate.
vet_out_of_reach() {
	local folder own
	vet_load_other_boxes
	mapfile -d '' own < <(mounts_load && mounts_print_writable && print_writable_folders)
	for folder in "${own[@]}" "${OTHER_FOLDERS[@]}"; do
		if folder_steers "$folder" "$1"; then
			die "$1, which $2 names, is reached through $folder, where a guest can change it" \
				"copy it to a folder that is not shared, and name the copy: $(box_command config edit)"
		fi
	done
}

# The folders that any box can write, each ending in NUL.
print_all_writable_folders() (
	vet_load_other_boxes ''
	((${#OTHER_FOLDERS[@]} == 0)) || printf '%s\0' "${OTHER_FOLDERS[@]}"
)
