# shellcheck shell=bash
# What the AppArmor profile of libvirt's daemon must allow (Debian and Ubuntu), for it to start our launcher.

APPARMOR_FOLDER=/etc/apparmor.d
APPARMOR_PROFILE=usr.sbin.libvirtd
APPARMOR_SWITCH=/sys/module/apparmor/parameters/enabled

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
	grep -qsx Y "$APPARMOR_SWITCH" || return 1
	[[ -f $APPARMOR_FOLDER/$APPARMOR_PROFILE && ! -e $APPARMOR_FOLDER/disable/$APPARMOR_PROFILE ]] || return 1
	rules=$(apparmor_launcher_rules "$AIBOX_ROOT/services/host/qemu")
	! grep -qsxF -- "${rules%%$'\n'*}" "$APPARMOR_FOLDER/local/$APPARMOR_PROFILE"
}

# A line of shell, to show and to run as root.
apparmor_launcher_command() {
	echo "$(quoted "$AIBOX_ROOT/services/host/allow-launcher") $(quoted "$AIBOX_ROOT/services/host/qemu")"
}
