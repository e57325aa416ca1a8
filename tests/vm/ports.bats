#!/usr/bin/env bats
# shellcheck disable=SC2016 # Scripts for the guest.

load ../support/box

setup() { given_box; }
teardown() { restore_box_settings; }

state() {
	aibox service list --json | jq -r --arg name "$1" '.[] | select(.name == $name).state'
}

state_is() {
	[[ $(state "$1") == "$2" ]]
}

@test "a server on ::1 alone is reached at its URL, and its dot follows it" {
	local url
	url=$(aibox service add app 3000)
	eventually 30 state_is app down
	in_box 'timeout 120 socat "TCP6-LISTEN:3000,bind=[::1]" "SYSTEM:echo hello" </dev/null >/dev/null 2>&1 &'
	eventually 30 state_is app up
	equals "$(socat -t 20 -u "TCP:${url#http://}" -)" hello
	eventually 30 state_is app down
}

@test "a service answers on another address of the host only while it is exposed" {
	aibox service add app 3001
	in_box 'timeout 60 socat TCP4-LISTEN:3001,bind=127.0.0.1,fork "SYSTEM:echo hello" </dev/null >/dev/null 2>&1 &'
	eventually 30 state_is app up
	run -1 socat -u TCP:198.51.100.1:3001 -

	aibox tunnel lan on app --address 198.51.100.1 --yes
	equals "$(socat -t 20 -u TCP:198.51.100.1:3001 -)" hello
	aibox tunnel lan off
	run -1 socat -u TCP:198.51.100.1:3001 -
	contains "$output" 'Connection refused'
}

# This image has no web UI, so a small server stands in opencode's place. ports-web-pages.bats has the real ones.
# bats test_tags=slow
@test "a built-in service starts at its first use, behind its password, and says when it fails" {
	as_box_root 'mkdir -p /opt/aibox/opencode/current/bin; cd /opt/aibox/opencode/current/bin; cat >opencode; chmod +x opencode' <<-'END'
		#!/bin/sh
		[ ! -e /tmp/broken ] || { echo 'out of order'; exit 1; }
		pwd >/tmp/served-from
		exec socat TCP-LISTEN:4096,fork,reuseaddr 'SYSTEM:read _; echo HTTP/1.1 200 OK; echo; sleep 1'
	END
	aibox config add harnesses opencode
	local password url=http://127.0.0.1:4096 get=(curl -s -m 120 -o /dev/null -w '%{http_code}')
	password=$(aibox service password opencode)
	eventually 30 state_is opencode idle
	equals "$(in_box 'systemctl is-active aibox-web{-login,}@opencode.service || true')" $'inactive\ninactive'

	equals "$("${get[@]}" $url)" 401
	equals "$("${get[@]}" -u "opencode:$password" $url)" 200
	equals "$(in_box 'cat /tmp/served-from; touch /tmp/broken')" "$SHARE"
	eventually 30 state_is opencode up

	local renewed
	renewed=$(aibox service password opencode --renew)
	equals "$("${get[@]}" -u "opencode:$password" $url)" 401
	equals "$("${get[@]}" -u "opencode:$renewed" $url)" 502
	eventually 30 state_is opencode down
	contains "$(aibox service logs opencode)" 'out of order'

	in_box 'rm /tmp/broken'
	aibox service restart opencode
	eventually 60 state_is opencode up
	as_box_root 'systemctl stop aibox-web{-login,}@opencode.service; rm -r /opt/aibox/opencode'
}

@test "plain ssh and scp reach the guest through the host entry" {
	aibox ssh-config >"$BATS_TEST_TMPDIR/config"
	echo carried >file
	scp -F "$BATS_TEST_TMPDIR/config" file aibox-default:/tmp/carried
	equals "$(ssh -F "$BATS_TEST_TMPDIR/config" aibox-default 'cat /tmp/carried; echo "$https_proxy"')" $'carried\nhttp://127.0.0.1:3128'
}
