# shellcheck shell=bash
# The file systems of a locked guest. Each is an overlay on a folder of the read-only system disk:
#
#   /                            its changes are in memory, and it is read-only once the boot's own files are in it
#   home, /var/tmp, the clone    their changes are on the state disk, which only root can enter
#
# So nothing is copied, and nothing that lasts can change what root runs.

SYSTEM=/.system
STATE=/var/lib/aibox/state
declare -A WRITABLE=([home]=/home/agent [temporary]=/var/tmp) MOUNT_POINTS=()
MOUNT_ORDER=()

enter_root_in_memory() {
	local folder
	mount -n -t tmpfs -o mode=755 tmpfs /run
	mkdir /run/{upper,work,root} "/run/upper$SYSTEM"
	mount -n -t overlay -o nosuid,nodev,lowerdir=/,upperdir=/run/upper,workdir=/run/work overlay /run/root
	for folder in /dev /proc /aibox; do mount -n --rbind "$folder" "/run/root$folder"; done
	pivot_root /run/root "/run/root$SYSTEM"
	cd /
}

# Resolves the paths of the clone and the host's folders, while no link of the agent's is in sight.
find_folders() {
	local clone index path
	while IFS=' ' read -r -d '' index path; do
		MOUNT_ORDER+=("$index")
		MOUNT_POINTS[$index]=$(realpath -m -- "$path")
	done </aibox/guest/mount-points
	[[ -f /run/aibox/clone ]] || return 0
	IFS= read -r clone </run/aibox/clone
	clone=$(realpath -m -- "$clone")
	for path in "${WRITABLE[@]}"; do
		if [[ $clone/ == "$path"/* ]]; then return 0; fi
	done
	WRITABLE[clone]=$clone
}

mount_writable_folders() {
	local name folder layer
	mount -n -o remount,bind,nosuid,nodev "$STATE"
	chmod 700 "$STATE"
	for name in "${!WRITABLE[@]}"; do
		folder=${WRITABLE[$name]} layer=$STATE/$name
		if [[ ! -d $layer/work ]]; then
			mkdir -p "$layer/upper"
			chown --reference "$folder" "$layer/upper"
			chmod --reference "$folder" "$layer/upper"
			mkdir "$layer/work"
		fi
		# A path may hold a comma or a colon, which an option cannot. With redirect_dir, renaming a folder copies nothing.
		cd "$SYSTEM$folder" || return
		mount -n -t overlay -o "nosuid,nodev,redirect_dir=on,xino=on,lowerdir=.,upperdir=$layer/upper,workdir=$layer/work" overlay "$folder"
	done
	cd /
	[[ ! -f $STATE/sectors ]] || cp "$STATE/sectors" /run/aibox/locked
}

# The agent may have put a link or a file on the way to a mount point. Root must not follow it, and the guest must still
# boot, so that its work can be fetched.
mount_host_folders() {
	local index path
	for index in "${MOUNT_ORDER[@]}"; do
		path=${MOUNT_POINTS[$index]}
		[[ $(realpath -m -- "$path" && echo .) == "$path"$'\n.' ]] &&
			mount -n -o bind,ro,nosuid,nodev,X-mount.mkdir "/aibox/mounts/$index" "$path" && continue
		echo "aibox: $path is not mounted, since something else is in its place"
	done
	# This covers /aibox/mounts.
	mount -n -o bind,ro,nosuid,nodev /aibox/guest /aibox
}

close_root() {
	umount -n --lazy "$SYSTEM"
	rmdir "$SYSTEM"
	chmod 755 /run/lock
	mount -n -o remount,bind,ro,nosuid,nodev /
}
