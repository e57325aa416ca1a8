#!/usr/bin/env bats
# "network: ask", and what a guest can learn of a refusal.

load ../support/proxy
load ../support/inbox
load ../support/notices

# connect NAME HOST:PORT: a guest's connection, whose answer goes to the file NAME.
connect() {
	hold "$1" "$SOCKET" "CONNECT $2 HTTP/1.1\\r\\n\\r\\n"
}

was_answered() {
	eventually 10 grep -qs "^HTTP/1.1 $2" "$1"
}

@test "a new host waits with nothing looked up, repeats are merged, and 'this once' lets just those through" {
	given_proxy 'network: ask' 'allow: [good.test]'
	equals "$(fetch https://good.test/)" 'hello from good.test'

	connect first new.dns.test:80
	connect second NEW.dns.test.:80
	await_item
	equals "$(aibox net pending --json | jq -c 'map([.kind, .title, .expires - .time])')" '[["host","new.dns.test:80",60]]'
	contains "$(aibox status)" '1 waiting: aibox inbox'
	equals "$(cat first second "$MOCK/questions")" ''
	aibox inbox approve "$ID" --yes
	was_answered first 200
	was_answered second 200
	contains "$(net log)" 'approved once'

	connect third new.dns.test:80
	await_item
	aibox inbox reject "$ID"
	was_answered third 403
	contains "$(<third)" 'the user said no'
	connect fourth new.dns.test:80
	was_answered fourth 403
	inbox_holds 0
}

@test "'for an hour' and 'always' add the rule that was shown, and a rule added by hand also ends the wait" {
	given_proxy 'network: ask' 'allow: []'
	connect hour good.test:80
	await_item
	aibox inbox approve "$ID" --for 1h --yes
	connect always other.test:7
	await_item
	aibox inbox approve "$ID" --always --yes
	connect by-hand six.test:80
	await_item
	net allow six.test

	for name in hour always by-hand; do was_answered "$name" 200; done
	equals "$(net list --json | jq -c '[.rules[] | select(.source == "box") | [.rule, .expires != null]] | sort')" \
		'[["good.test:80",true],["other.test:7",false],["six.test",false]]'
	eventually 5 inbox_holds 0
}

@test "the host's own networks are never offered, and a yes does not open one" {
	given_proxy 'network: ask'
	answers 403 10.9.0.5:80 127.0.0.1:80 localhost:80 169.254.7.7:80 198.51.100.9:80 '[2001:db8:2::1]:80' printer:80 nas.local:80
	equals "$(net log --json | jq -r '.connections[].reason' | xargs)" 'private loopback loopback special private private private private'

	connect hidden corp.test:80
	await_item
	aibox inbox approve "$ID" --yes
	was_answered hidden 403
	contains "$(<hidden)" 'private network'
	connect public 203.0.113.5:80
	await_item
}

@test "a flood fills the inbox to its limit, leaves allowed hosts alone, and goes with its connections" {
	given_proxy 'network: ask' 'allow: [good.test]'
	start python3 -c 'import socket, sys, time
held = [socket.socket(socket.AF_UNIX) for _ in range(120)]
for number, each in enumerate(held):
    each.connect(sys.argv[1])
    each.send(b"CONNECT h%d.dns.test:80 HTTP/1.1\r\n\r\n" % number)
time.sleep(50)' "$SOCKET"
	await_item 100

	connect extra more.dns.test:80
	was_answered extra 403
	contains "$(<extra)" 'limit of 100 items'
	equals "$(fetch http://good.test/)" 'hello from good.test'
	kill "${STARTED[-2]}"
	eventually 10 inbox_holds 0
	equals "$(<"$MOCK/questions")" ''
}

# bats test_tags=slow
@test "silence means no" {
	given_proxy 'network: ask'
	connect ignored new.dns.test:80
	await_item
	eventually 90 grep -q 'did not answer in time' ignored
	run -1 aibox inbox approve "$ID" --yes
	equals "$(<"$MOCK/questions")" ''
}

@test "a task never waits" {
	mkdir -p ~/.local/share/aibox/boxes/default
	touch ~/.local/share/aibox/boxes/default/task
	given_proxy 'network: ask'
	connect task new.dns.test:80
	was_answered task 403
	lacks "$(<task)" 'the user said'
	inbox_holds 0
}

@test "the notification's buttons decide, and a flood of items is a few notices" {
	start_desktop
	given_proxy 'network: ask'
	given_notify_command
	start "$AIBOX_ROOT/services/host/door" default inbox
	local number

	echo 'For an hour' >press
	connect hour good.test:80
	was_answered hour 200
	equals "$(tail -n 1 notifications | jq -r '.title, .body' | head -n 2)" $'aibox: a connection from box \'default\' waits for you\ngood.test:80'
	eventually 10 net check good.test:80
	echo No >press
	connect no other.test:80
	was_answered no 403

	rm press
	for number in {1..12}; do connect "flood$number" "h$number.dns.test:80"; done
	await_item 12
	eventually 10 told_of inbox inbox inbox inbox inbox
	(($(wc -l <notifications) <= 7))
}

@test "the guest can ask why a host was refused, also where TLS hid the reason" {
	given_proxy 'allow: [good.test]'
	why() { in_network curl -sS --noproxy '*' http://127.0.0.1:3128/refused; }
	contains "$(why)" 'refused nothing'

	run -56 fetch https://other.test/
	run -56 fetch https://other.test/
	run -35 fetch --connect-to other.test:443:good.test:443 https://other.test/
	fetch https://good.test/
	run -0 why
	equals "${#lines[@]}" 3
	contains "${lines[1]}" 'other.test:443 is not on the allow list. To allow it, the user can run on the host: aibox net allow other.test'
	contains "${lines[2]}" 'good.test:443 is blocked, since its TLS handshake names other.test'
}
