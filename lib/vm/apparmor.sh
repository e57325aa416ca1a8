# Where AppArmor stands in the way: libvirt's profile must allow our launcher, and Ubuntu restricts user namespaces.

APPARMOR_FOLDER=/etc/apparmor.d
APPARMOR_PROFILE=usr.sbin.libvirtd
APPARMOR_SWITCH=/sys/module/apparmor/parameters/enabled

# By Ubuntu's switch in the kernel, or by the profile for bwrap that it has had since 25.04.
apparmor_restricts_namespaces() {
	grep -qsx 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns || apparmor_enforces bwrap-userns-restrict
}

# apparmor_enforces FILE: by the profiles' files, since only root may list the loaded ones.
apparmor_enforces() {
	grep -qsx Y "$APPARMOR_SWITCH" && [[ -f $APPARMOR_FOLDER/$1 && ! -e $APPARMOR_FOLDER/disable/$1 ]]
}

# apparmor_launcher_rules LAUNCHER: one a line.
apparmor_launcher_rules() {
	local LC_ALL=C index byte path=''
	# Anything else in a path could be read as a pattern or end the rule.
	for ((index = 0; index < ${#1}; index++)); do
		byte=${1:index:1}
		[[ $byte == [A-Za-z0-9/_.-] ]] || printf -v byte '\\x%02x' "$(($(printf %d "'$byte") & 255))"
		path+=$byte
	done
	# QEMU has the label "aibox" where services/host/allow-namespaces was needed.
	printf '%s\n' "\"$path\" PUx," 'signal (send) peer=aibox,' 'ptrace (read) peer=aibox,' \
		'unix (send, receive) type=stream peer=(label=aibox),'
}

apparmor_blocks_launcher() {
	local rules
	apparmor_enforces "$APPARMOR_PROFILE" || return 1
	rules=$(apparmor_launcher_rules "$AIBOX_ROOT/services/host/qemu")
	! grep -qsxF -- "${rules%%$'\n'*}" "$APPARMOR_FOLDER/local/$APPARMOR_PROFILE"
}

# A line of shell, to show and to run as root.
apparmor_launcher_command() {
	echo "$(quoted "$AIBOX_ROOT/services/host/allow-launcher") $(quoted "$AIBOX_ROOT/services/host/qemu")"
}
