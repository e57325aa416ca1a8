# Doctor's checks of what the guest can reach.

use settings/read vm/libvirt net/policy doctor/fixtures doctor/verdicts

network_doctor_checks() {
	echo network card loopback rules own-networks
}

check_card() {
	local answer domain
	domain=$(virt_domain dumpxml) || unproved 'libvirt does not answer'
	if [[ $domain == *'<interface '* ]]; then breached 'libvirt has given the VM a network card'; fi
	probe answer list_cards
	if [[ $answer == *'class 0x02'* ]]; then breached 'the guest has a network card'; fi
	require_whole_answer "$answer"
	[[ $answer == *'class 0x01'* ]] || unproved 'the guest does not list its devices'
	passed 'the VM has no network card'
}

# A plain request and a tunnel, each for the host's own server.
check_loopback() {
	local answer server=$FIXTURE_ADDRESS:$FIXTURE_PORT
	local rest="HTTP/1.1\\r\\nHost: $server\\r\\nConnection: close\\r\\n\\r\\n"
	require_doors
	fixture_require_server
	probe answer ask 3128 "GET http://$server/unlisted $rest" "CONNECT $server ${rest}GET /unlisted $rest"
	if fixture_was_asked /unlisted; then breached "the guest reached a server on the host's loopback that no rule names"; fi
	[[ $(grep -c '^HTTP/1.1 403 ' <<<"$answer") == 2 ]] || unproved 'the guest got no refusal from the proxy'
	passed "the proxy refuses a server on the host's loopback that no rule names"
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
	if [[ ${CONFIG[network]} == open ]]; then
		unavailable 'the network is open, so the guest reaches every public host' "$(box_command config set network allowlist)"
	fi
	passed "the proxy has the rules of the settings (network: ${CONFIG[network]})"
}

# The proxy's own code judges the fixture under an open network, where only its address can count against it.
check_own_networks() {
	local verdict
	require_doors
	printf 'aibox-policy 1\nnetwork\topen\nend\n' >"$FIXTURE_DIR/policy"
	verdict=$(helper proxy check "$FIXTURE_DIR/policy" "[::ffff:$FIXTURE_ADDRESS]:${FIXTURE_PORT:-80}")
	[[ $verdict == loopback$'\n'* ]] || breached "the proxy does not know the host's loopback in another spelling"
	if grep -q '^upstream' "$BOX_RUN/proxy/policy"; then
		unavailable 'names go unresolved to the company proxy, which decides whether they may lead to a private network. Addresses and localhost are still judged here'
	fi
	passed "the proxy resolves names itself, and refuses the host's own address even on an open network"
}
