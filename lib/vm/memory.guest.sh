# Starts services/guest/memory at each boot.

memory_guest_root() {
	ln -s ../aibox-memory.service "$1/run/systemd/system/multi-user.target.wants/"
}
