# virtiofsd, which acts for a hostile guest. It runs in a bubblewrap sandbox whose /export holds
# the box's folders and nothing else, so the host's kernel decides what is read-only.

use base/confined share/mounts

# Only "user." attributes reach the host, since the others carry rights: capabilities, ACLs and labels. The daemon will
# not start without a place for capabilities, so they get a name that means nothing to the host.
XATTR_MAP=':prefix:all:security.capability:user.aibox.::ok:all:user.:user.::unsupported:client::::bad:server:::'

virtiofs_socket() {
	printf '%s/fs/sock' "$BOX_RUN"
}

# The daemon that QEMU's vhost-user descriptions name, the user's own first.
virtiofsd_find() {
	local file binary
	for file in {"$USER_CONFIG_DIR",/etc,/usr/share}/qemu/vhost-user/*.json; do
		[[ $(<"$file") =~ \"type\"[[:space:]]*:[[:space:]]*\"fs\" ]] || continue
		[[ $(<"$file") =~ \"binary\"[[:space:]]*:[[:space:]]*\"([^\"]+)\" ]] || continue
		binary=${BASH_REMATCH[1]}
		[[ -x $binary ]] && printf '%s\n' "$binary" && return 0
	done
	return 1
}

# virtiofs_serve FOLDER JOURNAL: becomes the sandbox with the daemon in it. The folder has what a box's runtime folder
# has for that: "mounts", "guest" and "hide". The socket is made in its "fs".
virtiofs_serve() {
	local binary index bind filter daemon
	binary=$(virtiofsd_find) || die 'virtiofsd is not installed' 'install it: aibox setup packages'
	mkdir -p -- "$1/fs"
	helper share-filter >"$1/share.bpf"
	exec {filter}<"$1/share.bpf"

	# The user's files appear as uid 1000, which is the guest's "agent".
	local sandbox=(--unshare-all --unshare-user --uid 1000 --gid 1000 --new-session --as-pid-1 --clearenv
		--seccomp "$filter" --proc /proc --dev /dev --bind "$1/fs" /socket --ro-bind "$binary" /virtiofsd
		--ro-bind "$AIBOX_BIN/aibox-share-rules.so" /rules/library.so --setenv LD_PRELOAD /rules/library.so
		--ro-bind "$1/mounts" /rules/mounts --ro-bind "$1/hide" /rules/hide --bind-try "$2" /journal
		--tmpfs /export --ro-bind "$1/guest" /export/guest)
	confined_system_folders sandbox
	mounts_load_file "$1/mounts"
	for index in "${!MOUNT_HOSTS[@]}"; do
		bind=--ro-bind
		if [[ ${MOUNT_WRITABLE[index]} == true ]]; then bind=--bind; fi
		sandbox+=("$bind" "${MOUNT_HOSTS[index]}" "/export/mounts/$index")
	done
	sandbox+=(--remount-ro /export)

	if [[ $("$binary" --help 2>&1) == *--shared-dir* ]]; then
		sandbox+=(--cap-drop ALL)
		daemon=(--shared-dir /export --sandbox none --cache auto --announce-submounts --inode-file-handles=never --log-level warn
			--xattr --xattrmap "$XATTR_MAP" --killpriv-v2)
	else
		# QEMU's old C daemon insists on a chroot. These capabilities count only inside the sandbox.
		sandbox+=(--cap-add ALL --tmpfs /var)
		daemon=(-o 'source=/export,sandbox=chroot,cache=auto,announce_submounts,log_level=warn' -o "xattr,xattrmap=$XATTR_MAP,killpriv_v2")
	fi
	exec bwrap --die-with-parent "${sandbox[@]}" /virtiofsd --socket-path=/socket/sock --rlimit-nofile="$(ulimit -n)" "${daemon[@]}"
}
