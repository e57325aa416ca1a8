# Doctor's check that other computers cannot reach the guest's ports.

use ports/lan doctor/verdicts

services_doctor_checks() {
	echo network ports
}

check_ports() {
	local pid sockets address name names exposed=()
	process_id pid tunnel/master || unproved 'the link is down'
	sockets=$(ss -Hltnp)
	while read -r address; do
		[[ $address == 127.* || $address == '[::1]:'* ]] || breached "the link carries $address into the guest, which other computers can reach"
	done < <(awk -v owner="pid=$pid," 'index($0, owner) { print $4 }' <<<"$sockets")
	lan_names names
	for name in "${names[@]}"; do
		if lan_is_open "$name"; then exposed+=("$name"); fi
	done
	((${#exposed[@]} == 0)) || unavailable "you have exposed on the LAN: $(listed "${exposed[@]}")" "$(box_command tunnel lan off)"
	passed "the guest's ports are forwarded on the host's loopback alone"
}
