#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.

load ../support/link

# The host is 192.168.7.1, and a second network namespace is a phone on the same LAN.
setup() {
	given_host
	hold_namespaces "${HOST_ADMIN[@]}" unshare --net
	PHONE=(nsenter --target "$!" --user --net --preserve-credentials)
	"${HOST_ADMIN[@]}" ip -batch - <<-END
		link add docker0 type veth peer name spare
		address add 172.17.0.1/16 dev docker0
		link set docker0 up
		link add eth0 type veth peer name wlan0 netns $!
		address add 192.168.7.1/24 dev eth0
		link set eth0 up
	END
	"${PHONE[@]}" ip -batch - <<<$'address add 192.168.7.2/24 dev wlan0\nlink set wlan0 up'
	given_linked_box default 'harnesses: [opencode]' 'services: {app: {port: 3000}, other: {port: 3001}}'
	given_guest_server 3000 hello
}

teardown() { remove_host; }

phone_reaches() {
	[[ $("${PHONE[@]}" socat -t 5 - TCP:192.168.7.1:3000 </dev/null 2>&1) == hello ]]
}

phone_is_refused() {
	[[ $("${PHONE[@]}" socat - "TCP:192.168.7.1:${1:-3000}" </dev/null 2>&1) == *'Connection refused'* ]]
}

# A connection that stays open, in process CALL, and sends what is written to descriptor LINE.
given_open_connection() {
	mkfifo line
	exec {LINE}<>line
	start "${PHONE[@]}" socat -t 0 'OPEN:line!!CREATE:heard' TCP:192.168.7.1:3000
	CALL=$!
	echo before >&"$LINE"
	eventually 5 grep -qsx before heard
}

call_ended() {
	! kill -0 "$CALL" 2>/dev/null
}

@test "one service is exposed alone, and at the timeout its open connections end too" {
	phone_is_refused
	run -0 --separate-stderr aibox tunnel lan on app --timeout 6s --yes
	equals "$output" http://192.168.7.1:3000
	given_open_connection
	phone_is_refused 3001
	phone_is_refused 4096

	eventually 10 call_ended
	phone_is_refused
	equals "$(service_field app .lan)" null
	greets 3000 hello
}

@test "nothing crosses when the host wakes after the timeout" {
	aibox tunnel lan on app --timeout 4s --yes
	local relay end
	relay=$(recorded_pid tunnel/lan-app)
	given_open_connection
	kill -STOP "$relay"
	read -r _ _ _ end <"$BOX_RUN/lan/app"
	echo after >&"$LINE"
	sleep "$((end > EPOCHSECONDS ? end - EPOCHSECONDS : 0)).1"
	kill -CONT "$relay"
	eventually 5 call_ended
	equals "$(<heard)" $'hello\nbefore'
}

@test "it lasts two hours by default, through a restart of the tunnel, is not saved, and 'off' cuts it at once" {
	local settings expires
	settings=$(<.config/aibox/boxes/default.yaml)
	aibox tunnel lan on app --yes
	expires=$(service_field app .lan.expires)
	((expires - EPOCHSECONDS > 7100 && expires - EPOCHSECONDS <= 7200))
	equals "$(<.config/aibox/boxes/default.yaml)" "$settings"
	contains "$(aibox status)" 'LAN: http://192.168.7.1:3000 until'

	aibox tunnel restart
	eventually 5 phone_reaches
	equals "$(service_field app .lan.expires)" "$expires"

	given_open_connection
	aibox tunnel lan off
	phone_is_refused
	eventually 5 call_ended
}

@test "a fault in the settings does not keep a service exposed" {
	aibox tunnel lan on app other --yes
	echo 'memory: [' >>.config/aibox/boxes/default.yaml
	run -1 aibox tunnel lan off app
	contains "$output" 'Off the LAN: app'
	phone_is_refused
	host_listens 192.168.7.1:3001
}

@test "only a permanent exposure returns at the next start" {
	aibox tunnel lan on app --permanent --yes
	aibox tunnel lan on other --no-timeout --yes
	equals "$(service_field other .lan)" '{"url":"http://192.168.7.1:3001","expires":null,"permanent":false}'
	host_library vm/state 'vm_stop --force'
	phone_is_refused

	local settings
	mapfile -s 1 -t settings <.config/aibox/boxes/default.yaml
	given_linked_box default "${settings[@]}"
	given_guest_server 3000 hello
	eventually 5 phone_reaches
	phone_is_refused 3001

	aibox config set services.app.lan false
	phone_is_refused
	aibox config set services.app.lan true
	eventually 10 phone_reaches
	aibox tunnel lan off app
	phone_is_refused
	equals "$(aibox config get services.app.lan)" false
}

@test "a service with no password asks first, and one with a password does not" {
	run -1 aibox tunnel lan on opencode app
	contains "$output" "aibox puts no password in front of 'app'"
	phone_is_refused
	phone_is_refused 4096

	run -0 aibox tunnel lan on opencode --permanent
	contains "$output" 'aibox service password opencode'
	host_listens 192.168.7.1:4096
}

@test "editing or removing a service ends its exposure" {
	aibox tunnel lan on app other --permanent --yes
	run -0 aibox service edit app 3000:22
	contains "$output" 'app is off the LAN'
	phone_is_refused
	host_listens 192.168.7.1:3001
	aibox service remove other
	phone_is_refused 3001
}

@test "an address or port that cannot be used is named, and nothing is saved" {
	run -1 aibox tunnel lan on app --yes --address 192.168.7.9
	contains "$output" 'it has: 172.17.0.1 192.168.7.1'
	given_host_server 3000 192.168.7.1
	run -1 aibox tunnel lan on app --yes --permanent
	contains "$output" 'cannot listen on 192.168.7.1:3000: Address already in use'
	equals "$(service_field app .lan)" null

	run -0 --separate-stderr aibox tunnel lan on app --yes --address 172.17.0.1
	equals "$output" http://172.17.0.1:3000
	"${HOST_ADMIN[@]}" ip -batch - <<<$'address flush dev eth0\naddress add 198.51.100.1/24 dev eth0'
	run -1 aibox tunnel lan on other --yes
	contains "$output" 'no address on a private network'
}

@test "a firewall that is on is named, with its fix" {
	run -0 aibox tunnel lan on app --yes
	lacks "$output" firewall
	mkdir bin
	printf '#!/bin/sh\n[ "$*" = "is-active --quiet firewalld" ]\n' >bin/systemctl
	chmod +x bin/systemctl
	run -0 host "$AIBOX_ROOT/tests/support/with-programs" "$HOME/bin" "$AIBOX_ROOT/aibox" tunnel lan on app --yes
	contains "$output" 'sudo firewall-cmd --add-port=3000/tcp --timeout=7'
}
