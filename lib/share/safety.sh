# shellcheck shell=bash
# Which folders a box may be given. The guest is taken to do its worst with each of them.

use settings/boxes settings/read base/path-identity base/lines share/mounts share/pins

declare -ga OTHER_BOXES=() OTHER_FOLDERS=()
# The pairs of folders that have passed, since each is met from both sides.
declare -gA VET_APART=()
# The global mounts that no box can steer, which is the same answer for every box.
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

vet_load_other_boxes() {
	local name folder index
	OTHER_BOXES=() OTHER_FOLDERS=()
	if [[ -v SURVEYED_BOXES ]]; then
		for index in "${!SURVEYED_BOXES[@]}"; do
			name=${SURVEYED_BOXES[index]}
			[[ $name == "$BOX" ]] || OTHER_BOXES+=("$name") OTHER_FOLDERS+=("${SURVEYED_FOLDERS[index]}")
		done
		return 0
	fi
	for name in $(box_names); do
		[[ $name != "$BOX" ]] || continue
		while IFS= read -rd '' folder; do
			OTHER_BOXES+=("$name") OTHER_FOLDERS+=("$folder")
		done < <(box_paths "$name" && print_writable_folders)
	done
	# A box with a fault in its file still has its share.
	while IFS= read -rd '' name && IFS= read -rd '' folder; do
		[[ $name == "$BOX" ]] || OTHER_BOXES+=("$name") OTHER_FOLDERS+=("$folder")
	done < <(config_shares 2>/dev/null)
}

# vet_survey_boxes GLOBAL_FILE: before vetting every box against it, each in a subshell. Reads them all once, into the
# caller's two SURVEYED arrays.
vet_survey_boxes() {
	local mount folder
	BOX='' vet_load_other_boxes
	SURVEYED_BOXES=("${OTHER_BOXES[@]}") SURVEYED_FOLDERS=("${OTHER_FOLDERS[@]}")
	VET_UNSTEERED=()
	while IFS= read -rd '' mount; do
		for folder in "${SURVEYED_FOLDERS[@]}"; do
			! folder_steers "$folder" "$mount" || continue 2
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
	! folder_holds "$1" "$HOME" || refuse_folder 'it is your home folder, or holds it'
	for path in "$HOME"/.{ssh,aws,gnupg}; do
		! folders_overlap "$1" "$path" || refuse_folder "$path holds credentials, and is never mounted"
	done
	for path in "$CONFIG_DIR" "$DATA_DIR" "$STATE_DIR" "$RUN_DIR" "/tmp/aibox-$EUID" "/run/user/$EUID/aibox" \
		"$AIBOX_ROOT" "$GLOBAL_CONFIG" "$CONFIG_DIR"/boxes{,/*.yaml}; do
		# The folder stands for each box's file that really is in it.
		[[ $path != "$CONFIG_DIR"/boxes/* || -L $path ]] || continue
		if folders_overlap "$1" "$path" || folder_steers "$1" "$path"; then
			refuse_folder "it holds or lies inside $path, which belongs to aibox itself"
		fi
	done
	for path in /proc /sys; do
		! folder_holds "$path" "$1" || refuse_folder "it is part of $path"
	done
	! folder_holds "$1" /dev || refuse_folder "it holds the host's devices"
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
	if ! $2 && [[ -v SURVEYED_BOXES && -n ${VET_UNSTEERED[$1]-} ]]; then return 0; fi
	for index in "${!OTHER_FOLDERS[@]}"; do
		other=${OTHER_FOLDERS[index]}
		if $2 && folders_overlap "$1" "$other"; then
			refuse_folder "it overlaps $other, which box '${OTHER_BOXES[index]}' can write" \
				"use that box: aibox -b ${OTHER_BOXES[index]}"
		fi
		! folder_steers "$other" "$1" ||
			refuse_folder "box '${OTHER_BOXES[index]}' can write in $other, and could put a link in its place"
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
		! path_within "$path" "$1" || refuse_folder "as $1, it would hide the guest's own $path" "$fix"
	done
	for path in "${GUEST_RESERVED_FOLDERS[@]}"; do
		! path_within "$1" "$path" || refuse_folder "as $1, it would lie in the guest's own $path" "$fix"
	done
}

# vet_mount INDEX: dies unless that entry of the MOUNT arrays is safe. Needs vet_load_other_boxes.
vet_mount() {
	local other
	VETTED=${MOUNT_HOSTS[$1]} VETTED_FIX="change the mounts: $(box_command config edit)"
	if (($1 == 0)) && has_share; then VETTED_FIX="choose a folder: $(box_command config set share DIR)"; fi
	[[ -f $BOX_CONFIG ]] || VETTED_FIX=${VET_FIX:-choose another folder}
	vet_not_private "$VETTED"
	[[ ${MOUNT_WRITABLE[$1]} != true ]] || vet_runs_nothing "$VETTED"
	vet_against_other_boxes "$VETTED" "${MOUNT_WRITABLE[$1]}"
	vet_guest_path "${MOUNT_GUESTS[$1]}"
	for other in "${!MOUNT_HOSTS[@]}"; do
		((other != $1)) || continue
		[[ ${MOUNT_GUESTS[$1]} != "${MOUNT_GUESTS[other]}" ]] || refuse_folder "two folders would both be ${MOUNT_GUESTS[$1]} in the guest"
		[[ ${MOUNT_WRITABLE[other]} != true ]] || vet_pair "$other" "$1"
		[[ ${MOUNT_WRITABLE[$1]} != true ]] || vet_pair "$1" "$other"
	done
	${VET_MAY_BE_MISSING:-false} || vet_exists "$VETTED"
}

# Checks every folder that the MOUNT arrays hold.
vet_mounts() {
	local index
	((${#MOUNT_HOSTS[@]})) || return 0
	vet_load_other_boxes
	for index in "${!MOUNT_HOSTS[@]}"; do vet_mount "$index"; done
}

# vet_out_of_reach FILE SETTING: for a file that the host believes, and so no guest may write.
vet_out_of_reach() {
	local folder own
	vet_load_other_boxes
	mapfile -d '' own < <(mounts_load && mounts_print_writable && print_writable_folders)
	for folder in "${own[@]}" "${OTHER_FOLDERS[@]}"; do
		! folder_steers "$folder" "$1" ||
			die "$1, which $2 names, is reached through $folder, where a guest can change it" \
				"copy it to a folder that is not shared, and name the copy: $(box_command config edit)"
	done
}

print_mount_entries() {
	local index
	for index in "${!MOUNT_HOSTS[@]}"; do
		printf '%q %q %s\n' "${MOUNT_HOSTS[index]}" "${MOUNT_GUESTS[index]}" "${MOUNT_WRITABLE[index]}"
	done
}

# config_vet GLOBAL_FILE BOX_FILE: for the loaded candidate. A change is checked only for what it adds,
# so that a fault elsewhere, such as a renamed share, does not stand in the way of its own repair.
config_vet() {
	local known='' entries index loaded=false
	if [[ $1 != "$GLOBAL_CONFIG" || $2 != "$BOX_CONFIG" ]] && [[ -f $BOX_CONFIG ]]; then
		known=$( (config_load && mounts_load && print_mount_entries) 2>/dev/null) || true
	fi
	mounts_load
	mapfile -t entries < <(print_mount_entries)
	for index in "${!entries[@]}"; do
		! has_line "$known" "${entries[index]}" || continue
		$loaded || vet_load_other_boxes
		loaded=true
		vet_mount "$index"
	done
	config_list entries ca-certs
	for index in "${!entries[@]}"; do vet_out_of_reach "${entries[index]}" ca-certs; done
	use vm/disk
	disk_refuse_shrinking
}
