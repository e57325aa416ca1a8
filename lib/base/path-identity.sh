# Comparing folders by what they are, so that neither a link nor a bind mount makes one look like another.
# A "place" is DEVICE:PATH, the path being the one inside that file system.

declare -ga HOST_MOUNT_POINTS=() HOST_MOUNT_PLACES=()
declare -gA RESOLVED=() WAY=() PLACE=()
LINK_DEPTH_LIMIT=40

identity_read_mounts() {
	local device root point
	((${#HOST_MOUNT_POINTS[@]} == 0)) || return 0
	while read -r _ _ device root point _; do
		printf -v root '%b' "${root//\\/\\0}"
		printf -v point '%b' "${point//\\/\\0}"
		HOST_MOUNT_POINTS+=("$point") HOST_MOUNT_PLACES+=("$device:${root%/}")
	done <<<"$(</proc/self/mountinfo)"
}

# identity_resolve PATH: fills RESOLVED[PATH], and WAY[PATH] with the folder of each link on the
# way there, one a line. The path need not exist.
identity_resolve() {
	[[ -z ${RESOLVED[$1]-} ]] || return 0
	local rest=$1/ done='' name target links=0
	WAY[$1]=
	while [[ -n $rest ]]; do
		name=${rest%%/*} rest=${rest#*/}
		if [[ $name == .. ]]; then
			done=${done%/*}
		elif [[ -z $name || $name == . ]]; then
			continue
		elif [[ -L $done/$name ]] && ((links++ < LINK_DEPTH_LIMIT)) && target=$(readlink -- "$done/$name"); then
			WAY[$1]+=${done:-/}$'\n'
			rest=$target/$rest
			if [[ $target == /* ]]; then done=; fi
		else
			done+=/$name
		fi
	done
	RESOLVED[$1]=${done:-/}
}

# identity_locate PATH: fills PLACE[PATH].
identity_locate() {
	[[ -z ${PLACE[$1]-} ]] || return 0
	local index path point=''
	identity_resolve "$1"
	identity_read_mounts
	path=${RESOLVED[$1]%/}
	PLACE[$1]="?:$path"
	for index in "${!HOST_MOUNT_POINTS[@]}"; do
		[[ $path/ == "${HOST_MOUNT_POINTS[index]%/}"/* ]] || continue
		((${#HOST_MOUNT_POINTS[index]} >= ${#point})) || continue
		point=${HOST_MOUNT_POINTS[index]}
		PLACE[$1]=${HOST_MOUNT_PLACES[index]}${path#"${point%/}"}
	done
}

declare -gA MOUNTED_BELOW=()

# identity_places ARRAY FOLDER: the folder's own place, and that of everything mounted below it.
identity_places() {
	local -n identity_result=$1
	local index
	identity_locate "$2"
	if [[ -z ${MOUNTED_BELOW[$2]+known} ]]; then
		MOUNTED_BELOW[$2]=
		for index in "${!HOST_MOUNT_POINTS[@]}"; do
			if [[ ${HOST_MOUNT_POINTS[index]} == "${RESOLVED[$2]%/}"/?* ]]; then MOUNTED_BELOW[$2]+=" $index"; fi
		done
	fi
	identity_result=("${PLACE[$2]}")
	for index in ${MOUNTED_BELOW[$2]}; do identity_result+=("${HOST_MOUNT_PLACES[index]}"); done
}

# folder_holds FOLDER PATH: PATH is FOLDER, or can be reached from inside it without a link.
folder_holds() {
	local place places path
	identity_places places "$1"
	identity_locate "$2"
	for place in "${places[@]}"; do
		if [[ ${PLACE[$2]}/ == "$place"/* ]]; then return 0; fi
	done
	# A file system that ignores case has many spellings of one place.
	path=${RESOLVED[$2]}
	while [[ -n $path ]]; do
		if [[ $path -ef $1 ]]; then return 0; fi
		path=${path%/*}
	done
	return 1
}

# folders_overlap ONE OTHER: some file can be reached through both.
folders_overlap() {
	local one other ones others
	if folder_holds "$1" "$2" || folder_holds "$2" "$1"; then return 0; fi
	identity_places ones "$1"
	identity_places others "$2"
	for one in "${ones[@]}"; do
		for other in "${others[@]}"; do
			if [[ $one/ == "$other"/* || $other/ == "$one"/* ]]; then return 0; fi
		done
	done
	return 1
}

# folder_steers FOLDER PATH: whoever can write in FOLDER can make PATH lead somewhere else.
folder_steers() {
	local folder way
	identity_resolve "$2"
	way=${WAY[$2]}${RESOLVED[$2]%/*}/$'\n'
	while [[ -n $way ]]; do
		folder=${way%%$'\n'*} way=${way#*$'\n'}
		if folder_holds "$1" "$folder"; then return 0; fi
	done
	return 1
}
