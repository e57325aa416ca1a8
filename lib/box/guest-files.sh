# What a guest finds at /aibox, read-only: our guest scripts and helpers, and its own settings.
# It is a copy made at each start, so updating aibox does not disturb a running box.

use base/parts settings/harness-folders settings/kinds runtime/markers share/certificates share/mounts

GUEST_STATE=/var/lib/aibox/state

fstab_line() {
	local field fields=()
	for field; do
		field=${field//\\/\\134}
		fields+=("${field// /\\040}")
	done
	printf '%s\n' "${fields[*]}"
}

# guest_system_fstab KERNEL_RELEASE
guest_system_fstab() {
	fstab_line tmpfs /run tmpfs mode=755,nosuid,nodev,size=20%
	fstab_line tmpfs /tmp tmpfs mode=1777,nosuid,nodev
	# These two are mounted here, since systemd would start two programs to mount each.
	fstab_line tmpfs /run/lock tmpfs mode=1777,nosuid,nodev,noexec,size=5M,X-mount.mkdir
	fstab_line mqueue /dev/mqueue mqueue nosuid,nodev,noexec,X-mount.mkdir
	if box_is_locked && ! marker_is_set locked; then
		# The boot that sets up a locked box has sudo, so it must see nothing that an agent wrote.
		fstab_line tmpfs "$GUEST_STATE" tmpfs X-mount.mkdir
	else
		fstab_line /dev/vdb "$GUEST_STATE" ext4 discard,noinit_itable,X-mount.mkdir
	fi
	fstab_line /dev/vdc "/usr/lib/modules/$1" ext4 ro,X-mount.mkdir
}

# The folders of the guest's home that live on the state disk, for every harness, installed yet or not.
guest_kept_folders() {
	local name
	for name in "${HARNESSES[@]}"; do
		if harness_has "$name" keep; then grep -v '^#' "${HARNESS_FOLDER[$name]}/keep"; fi
	done
}

guest_shares_fstab() {
	local folder index options
	for folder; do
		fstab_line "$GUEST_STATE/$folder" "$GUEST_HOME/$folder" none bind
	done
	# Sorted, so that a folder is mounted before those inside it.
	for index in "${!MOUNT_GUESTS[@]}"; do
		options=bind,X-mount.mkdir
		[[ ${MOUNT_WRITABLE[index]} == true ]] || options+=,ro
		fstab_line "/aibox/mounts/$index" "${MOUNT_GUESTS[index]}" none "$options"
	done | sort -k 2,2
	# This mount comes last, since it covers /aibox/mounts, from which the others are bound.
	fstab_line /aibox/guest /aibox none bind
}

# guest_write_mounts FOLDER KERNEL_RELEASE
guest_write_mounts() {
	local kept
	mapfile -t kept < <(guest_kept_folders)
	guest_system_fstab "$2" >"$1/fstab.system"
	# A locked guest keeps its whole home on the state disk.
	if box_is_locked; then guest_shares_fstab; else guest_shares_fstab "${kept[@]}"; fi >"$1/fstab.shares"
	printf '%s\0' "${kept[@]/#/$GUEST_STATE/}" "${kept[@]/#/$GUEST_HOME/}" >"$1/kept-folders"
}

# guest_write_environment ROOT: one list, in the forms that sudo, systemd and sshd read.
guest_write_environment() {
	local variables authorities left_out='^#'
	authorities=$(certificates_print_extra)
	[[ -n $authorities ]] || left_out+='|^NODE_EXTRA_CA_CERTS='
	mapfile -t variables < <(grep -vE "$left_out" "$AIBOX_ROOT/services/guest/environment")
	printf '%s\n' "${variables[@]}" >"$1/run/aibox/environment"
	printf '[Manager]\nDefaultEnvironment=%s\n' "${variables[*]}" >"$1/run/systemd/system.conf.d/environment.conf"
	printf '%s\nSetEnv %s\n' "$(<"$AIBOX_ROOT/services/guest/sshd_config")" "${variables[*]}" >"$1/run/aibox/ssh/sshd_config"
}

# guest_mask LIST FOLDER: systemd takes an empty file as a mask.
guest_mask() {
	local name
	mkdir -p -- "$2"
	while read -r name; do
		[[ $name == '#'* ]] || : >"$2/$name"
	done <"$AIBOX_ROOT/services/guest/$1"
}

# guest_write_root FOLDER: the guest's init copies this tree over its own root.
guest_write_root() {
	local root=$1
	cp -R -- "$AIBOX_ROOT/services/guest/root" "$root"
	mkdir -p -- "$root"/run/{aibox/{ssh,bin},sshd} "$root"/run/systemd/system/{sysinit,multi-user}.target.wants
	# In the guest's memory, so that it can still shut down when the share has failed.
	cp -- "$AIBOX_BIN"/aibox-guest-link{,-shell.so} "$root/run/aibox/bin/"
	cp -- "$BOX_DATA/ssh/host_key" "$root/run/aibox/ssh/host_key"
	cp -- "$BOX_DATA/ssh/client_key.pub" "$root/run/aibox/ssh/authorized_keys"
	guest_write_environment "$root"
	printf '%s\n' "$BOX" >"$root/etc/hostname"
	ln -s ../aibox-link.service "$root/run/systemd/system/sysinit.target.wants/"
	ln -s emergency.service.d "$root/run/systemd/system/rescue.service.d"
	guest_mask masked-units "$root/run/systemd/system"
	guest_mask masked-generators "$root/run/systemd/system-generators"
	parts_call guest root "$root"
}

# Only the guest's first process, which waits for guest_files_finish. Needs the marker "locked", if the box is.
guest_files_begin() {
	local init=init
	if marker_is_set locked; then init=locked/init; fi
	install -D -m 755 -- "$AIBOX_ROOT/services/guest/$init" "$BOX_RUN/guest/init"
}

# guest_files_write KERNEL_RELEASE: needs config_load and mounts_load.
guest_files_write() {
	local guest=$BOX_RUN/guest
	mkdir -p -- "$guest"/{bin,services,settings}
	cp -R -- "$AIBOX_ROOT/services/guest" "$guest/services/"
	harnesses_copy "$guest/services"
	cp -- "$AIBOX_BIN"/aibox-guest-* "$guest/bin/"
	guest_write_mounts "$guest" "$1"
	guest_write_root "$guest/root"
	# The checkout's modes follow the umask of whoever cloned it. BOX_RUN keeps other users out.
	chmod -R u=rwX,go=rX -- "$guest"
	chmod 600 -- "$guest/root/run/aibox/ssh/host_key"
}

guest_files_finish() {
	: >"$BOX_RUN/guest/complete"
}
