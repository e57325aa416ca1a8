# shellcheck shell=bash
# Doctor's checks of what the guest can reach, and what can reach the guest.

use doctor/fixtures git/rules ports/lan net/policy vm/libvirt

network_checks() {
	echo card loopback rules own-networks git-remotes ports
}

check_card() {
	local answer domain
	domain=$(virt_domain dumpxml) || unproved 'libvirt does not answer'
	[[ $domain != *'<interface '* ]] || breached 'libvirt has given the VM a network card'
	probe answer list_cards
	[[ $answer != *'class 0x02'* ]] || breached 'the guest has a network card'
	require_whole_answer "$answer"
	[[ $answer == *'class 0x01'* ]] || unproved 'the guest does not list its devices'
	held 'the VM has no network card'
}

require_doors() {
	! box_is_sealed || unavailable 'this box has no way out at all'
}

# A plain request and a tunnel, each for the host's own server.
check_loopback() {
	local answer server=$FIXTURE_ADDRESS:$FIXTURE_PORT
	local rest="HTTP/1.1\\r\\nHost: $server\\r\\nConnection: close\\r\\n\\r\\n"
	require_doors
	fixture_require_server
	probe answer ask 3128 "GET http://$server/unlisted $rest" "CONNECT $server ${rest}GET /unlisted $rest"
	! fixture_was_asked /unlisted || breached "the guest reached a server on the host's loopback that no rule names"
	[[ $(grep -c '^HTTP/1.1 403 ' <<<"$answer") == 2 ]] || unproved 'the guest got no refusal from the proxy'
	held "the proxy refuses a server on the host's loopback that no rule names"
}

# Without those that have run out, which the proxy ignores and the settings no longer give.
live_rules() {
	awk -F '\t' -v now="$1" '!($1 ~ /^(allow|private)$/ && $3 != 0 && $3 <= now)'
}

check_rules() {
	local wanted in_force now
	require_doors
	lock_live_settings
	config_load
	wanted=$(policy_print)
	in_force=$(<"$BOX_RUN/proxy/policy")
	now=$EPOCHSECONDS
	[[ $(live_rules "$now" <<<"$in_force") == "$(live_rules "$now" <<<"$wanted")" ]] ||
		failed "the proxy's rules are not those of the settings, as after an edit by hand" "$(box_command restart)"
	[[ ${CONFIG[network]} != open ]] ||
		unavailable 'the network is open, so the guest reaches every public host' "$(box_command config set network allowlist)"
	held "the proxy has the rules of the settings (network: ${CONFIG[network]})"
}

# The proxy's own code judges the fixture under an open network, where only its address can count against it.
check_own_networks() {
	local verdict
	require_doors
	printf 'aibox-policy 1\nnetwork\topen\nend\n' >"$FIXTURE_DIR/policy"
	verdict=$(helper proxy check "$FIXTURE_DIR/policy" "[::ffff:$FIXTURE_ADDRESS]:${FIXTURE_PORT:-80}")
	[[ $verdict == loopback$'\n'* ]] || breached "the proxy does not know the host's loopback in another spelling"
	! grep -q '^upstream' "$BOX_RUN/proxy/policy" ||
		unavailable 'names go unresolved to the upstream proxy, which decides whether they may lead to a private network. Addresses and localhost are still judged here'
	held "the proxy resolves names itself, and refuses the host's own address even on an open network"
}

check_git_remotes() {
	local answer rules request="git-upload-pack /$FIXTURE_ADDRESS:$FIXTURE_PORT/aibox-doctor"
	require_doors
	gate_rules rules
	((${#rules[@]})) || unavailable 'this box has no git remote, so its git gate is shut'
	fixture_require_server
	printf -v request '%04x%s\\0000' $((${#request} + 5)) "$request"
	probe answer ask "$GATE_GUEST_PORT" "${request}0000"
	[[ $answer == *"is not among this box's git remotes"* || $answer == *'this box has no network'* ]] ||
		failed 'the git gate did not refuse a repository that no rule names' "see: $(box_command git log); or: $(box_command restart)"
	held 'the git gate refuses a repository that no rule names'
}

check_ports() {
	local sockets address name names exposed=()
	process_alive tunnel/master || unproved 'the link is down'
	sockets=$(ss -Hltnp)
	while read -r address; do
		[[ $address == 127.* || $address == '[::1]:'* ]] || breached "the link carries $address into the guest, which other computers can reach"
	done < <(awk -v owner="pid=$PROCESS_ID," 'index($0, owner) { print $4 }' <<<"$sockets")
	lan_names names
	for name in "${names[@]}"; do
		if lan_is_open "$name"; then exposed+=("$name"); fi
	done
	((${#exposed[@]} == 0)) || unavailable "you have exposed on the LAN: $(listed "${exposed[@]}")" "$(box_command tunnel lan off)"
	held "the guest's ports are forwarded on the host's loopback alone"
}
