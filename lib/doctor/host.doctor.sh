# Doctor's checks of the host. They need no box, and most no helper.

use base/folders base/free-space base/parts settings/read runtime/supervisors vm/accelerator vm/apparmor
use vm/disk-record vm/logout vm/virtiofs install/packages keys/store doctor/verdicts

# The proxy alone may use several for each of its 1,024 connections.
LEAST_DESCRIPTORS=16384
LEAST_FREE_GIB=2

host_doctor_checks() {
	echo host packages helpers kvm logout namespaces apparmor selinux landlock id-range virtiofsd httpd descriptors space private settings image
}

check_packages() {
	local missing
	[[ $HOSTTYPE == x86_64 ]] || failed "aibox runs only on x86-64, and this is $HOSTTYPE"
	mapfile -t missing < <(missing_packages "$(package_manager || echo apt)")
	((${#missing[@]} == 0)) || failed "missing: $(listed "${missing[@]}")" 'aibox setup packages'
	passed 'all that aibox needs is installed'
}

check_helpers() {
	part_call step helpers 'done' || failed 'the helpers are not built, or are older than their source' 'aibox setup helpers'
	passed 'the helpers are built'
}

check_kvm() {
	local obstacle
	obstacle=$(kvm_obstacle /dev/kvm /proc/cpuinfo)
	[[ -z $obstacle ]] || unavailable "${obstacle%%; *}, so boxes are emulated" "${obstacle#*; }"
	passed 'the CPU offers virtualisation, and /dev/kvm opens where a box runs'
}

check_logout() {
	have_user_systemd || unavailable 'you have no systemd user manager, so nothing shuts a box down at logout or shutdown' \
		'before those, run: aibox shutdown'
	[[ -n $(logout_limit) ]] || unavailable "the system's manager does not say how long your services get to stop"
	if logout_is_hasty; then
		failed "at logout and shutdown your services are killed after $(logout_limit), which can cut a box's power" 'aibox setup logout'
	fi
	passed "at logout and shutdown a box has time to shut down ($(logout_limit))"
}

check_namespaces() {
	have bwrap || failed 'bubblewrap is not installed' 'aibox setup packages'
	if namespaces_work; then passed 'you can make user, mount and network namespaces'; fi
	if apparmor_restricts_namespaces; then failed "$(namespaces_try)" 'aibox setup packages'; fi
	failed "$(namespaces_try)" "$NAMESPACES_ADVICE"
}

check_apparmor() {
	if apparmor_blocks_launcher; then
		failed "AppArmor's profile for libvirt does not let it start aibox's launcher for QEMU" 'aibox setup packages'
	fi
	apparmor_restricts_namespaces || passed "AppArmor stands in the way of neither namespaces nor QEMU's launcher"
	if lacks_namespace_profile; then
		failed 'AppArmor restricts namespaces, and aibox has no profile that lets it through' 'aibox setup packages'
	fi
	passed "AppArmor restricts namespaces, and lets aibox's through"
}

check_selinux() {
	grep -qsx 1 /sys/fs/selinux/enforce || passed 'SELinux is not enforcing here'
	unavailable 'SELinux is enforcing. aibox has no policy for it, and is untested with it' \
		'if a box does not start, see what was denied: sudo ausearch -m avc -ts recent'
}

check_landlock() {
	local abi results
	require_helpers probe
	results=$(helper probe landlock "$AIBOX_ROOT/lib/doctor/host.doctor.sh" "$AIBOX_ROOT/lib/doctor/in-guest")
	read -r abi results <<<"$results"
	((abi > 0)) || unavailable 'this kernel has no Landlock, so a helper that is taken over can open your files' \
		"use Linux 5.13 or later, with 'landlock' in the boot option lsm="
	[[ $results == 'opened refused' ]] || failed "Landlock (ABI $abi) does not keep a confined process to its own files" 'update the kernel'
	passed "a confined process opens its own file and no other (ABI $abi)"
}

check_id_range() {
	lacks_id_ranges || passed 'you have the user IDs that building an image takes'
	unavailable 'you have no range in /etc/subuid and /etc/subgid, so you cannot build an image' 'aibox setup packages'
}

# Outside its sandbox the old daemon gives up at once with status 1, so only a failure to load counts.
check_virtiofsd() {
	local binary text status=0
	binary=$(virtiofsd_find) || failed "none of QEMU's vhost-user descriptions names a virtiofsd" 'aibox setup packages'
	text=$(timeout 30 "$binary" --help 2>&1) || status=$?
	((status <= 1)) || failed "$binary does not run: ${text%%$'\n'*}" 'install its package again'
	if [[ $text == *--shared-dir* ]]; then passed "$binary is the Rust daemon"; fi
	passed "$binary is QEMU's older C daemon"
}

# One request, served as the console's are. The CGI program is env, which shows the headers that reach it.
check_httpd() {
	local site reply
	have busybox || failed 'BusyBox, which serves the console, is not installed' 'aibox setup packages'
	site=$(mktemp -d)
	mkdir -- "$site/cgi-bin"
	ln -s -- "$(type -P env)" "$site/cgi-bin/env"
	reply=$(printf '%s\r\n' 'GET /cgi-bin/env HTTP/1.1' 'Authorization: Bearer made-up' 'Origin: made-up' '' |
		timeout 30 env -i "$(type -P busybox)" httpd -i -c /dev/null -h "$site" 2>&1) || true
	rm -rf -- "$site"
	[[ $reply == *'HTTP_AUTHORIZATION=Bearer made-up'* && $reply == *HTTP_ORIGIN=made-up* ]] ||
		failed "$(type -P busybox) has no httpd that runs CGI and passes it the headers, so the console cannot work" \
			"install your distribution's full package 'busybox'"
	passed "BusyBox's httpd runs CGI and passes it the headers"
}

check_descriptors() {
	local limit
	limit=$(ulimit -H -n)
	[[ $limit == unlimited ]] || ((limit >= LEAST_DESCRIPTORS)) ||
		failed "a process may open only $limit files, and a busy share or proxy needs $LEAST_DESCRIPTORS" \
			"add '$(id -un) hard nofile 524288' to /etc/security/limits.conf, then log in again"
	passed "a process may open $limit files"
}

check_space() {
	local folder bytes free
	nearest_existing folder "$DATA_DIR"
	bytes=$(free_bytes "$folder")
	free="$(human_size "$bytes") is free for disks and snapshots"
	((bytes >= LEAST_FREE_GIB << 30)) ||
		failed "only $free, in $DATA_DIR" "free $LEAST_FREE_GIB GiB or more; to see what takes space: aibox disk"
	passed "$free"
}

check_private() {
	local folder open=() words=''
	for folder in "$CONFIG_DIR" "$DATA_DIR" "$KEYS_DIR" "$STATE_DIR" "$RUN_DIR"; do
		[[ -d $folder && $(stat -Lc %a -- "$folder") != *00 ]] || continue
		open+=("$folder") words+=" $(quoted "$folder")"
	done
	((${#open[@]} == 0)) || failed "open to other users: $(listed "${open[@]}")" "chmod 700$words"
	passed "aibox's settings, keys, disks, logs and sockets are closed to other users"
}

check_settings() {
	local fault
	require_helpers config
	fault=$(config_load 2>&1) || failed "$(sed -n '1s/^[^ ]*aibox:[^ ]* //p' <<<"$fault")" "$(box_command config check)"
	passed 'the settings have no fault'
}

# The boot files are checked at each start. The disk is too large for that.
check_image() {
	local chain folder sum
	disk_has_record || unavailable 'there is no box with a disk yet' 'aibox setup'
	disk_chain chain
	folder=${chain[-1]%/*}
	sum=$(sha256sum <"${chain[-1]}") || sum=unreadable
	[[ ${sum%% *} == "$(jq -r .disk.sha256 "$folder/manifest.json")" ]] ||
		failed "the disk of image ${folder##*/} does not match its SHA-256 sum" "aibox setup image --rebuild, then: $(box_command box reset)"
	passed "the disk of image ${folder##*/} matches its SHA-256 sum"
}
