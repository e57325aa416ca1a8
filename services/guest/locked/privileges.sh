# shellcheck shell=bash
# Takes away what the project's disk may have set up for root to do on the agent's behalf. These changes are in memory.

UNITS=/run/systemd/system
# All that systemd needs to start, to keep a journal and to power off.
STOCK_UNITS=(
	{sysinit,basic,sockets,multi-user,shutdown,umount,final,poweroff}.target
	systemd-journald{.service,.socket,-dev-log.socket}
)

# A library in a writable folder would be loaded by root's sshd.
forget_writable_libraries() {
	local folder patterns=()
	for folder in "${WRITABLE[@]}" /tmp; do patterns+=(-e "$folder/"); done
	grep -qaF "${patterns[@]}" /etc/ld.so.cache || return 0
	ldconfig -p | sed -n 's|.* => \(.*/\).*|\1|p' | sort -u | grep -vF "${patterns[@]}" >/run/aibox/library-folders
	ldconfig -X -f /run/aibox/library-folders
}

remove_ways_to_root() {
	rm -rf /etc/{sudoers,sudoers.d,ld.so.preload} /etc/systemd/system.conf{,.d}
	# The agent keeps only the group that lets it read the logs of the built-in services.
	sed -i -E '/^systemd-journal:/!s/[^:]*$//' /etc/group
	forget_writable_libraries
}

choose_units() {
	cp "${STOCK_UNITS[@]/#//usr/lib/systemd/system/}" "$UNITS/"
	ln -s ../systemd-journald.service ../aibox-root.socket "$UNITS/sysinit.target.wants/"
	# What systemd-tmpfiles and services/guest/agent-session would make as root.
	install -d -m 2755 -g systemd-journal /run/log/journal
	install -d -o agent -g agent /run/aibox/agents
}
