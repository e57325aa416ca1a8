# The guest's resolver and relay, for programs that ignore the proxy variables (helpers/guest-net).

use settings/read vm/guest-units

net_guest_root() {
	mkdir -p -- "$1/etc"
	# Not a loopback address, so that Docker hands it to containers and builds as it is.
	echo 'nameserver 198.18.0.1' >"$1/etc/resolv.conf"
	guest_add_helper "$1" net
	guest_early_unit "$1" aibox-net 'DNS and TCP through the proxy' \
		Type=notify 'ExecStart=/run/aibox/bin/aibox-guest-net /run/aibox/names' TasksMax=infinity
}

# The key broker refuses more kinds of tool unless the network is open, so a harness has to leave those out.
net_guest_settings() {
	printf '%s\n' "${CONFIG[network]}" >"$1/network"
}
