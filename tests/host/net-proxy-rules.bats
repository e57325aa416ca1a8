#!/usr/bin/env bats
# Which hosts the proxy lets a guest reach.

load ../support/proxy

@test "an allowed host works over HTTP and TLS, and another gets a 403 that names the command" {
	given_proxy 'allow: [good.test, six.test]'

	equals "$(fetch http://good.test/ https://good.test/ http://six.test/)" \
		'hello from good.testhello from good.testhello from six.test'
	run -0 fetch -i http://other.test/
	[[ ${lines[0]} == 'HTTP/1.1 403 '*$'aibox net allow other.test\r' ]]
	equals "${lines[-1]}" '  aibox net allow other.test'
	run -56 fetch -v https://other.test/
	contains "$output" 'aibox net allow other.test'
	contains "$(send 'CONNECT good.test:7 HTTP/1.1\r\n\r\n')" 'aibox net allow good.test:7'
	lacks "$(<"$MOCK/requests")" other.test
}

@test "the command in a refusal allows that host at once" {
	given_proxy
	local target command
	for target in good.test:80 good.test:7 '[2001:db8:1::5]:443' 10.9.0.5:8000 localhost:8000; do
		command=$(send 'CONNECT %s HTTP/1.1\r\n\r\n' "$target" | tail -n 1)
		eval "$command"
		answers 200 "$target"
	done
}

@test "a rule covers its ports, and a wildcard only what is under the domain" {
	given_proxy 'allow: ["*.good.test", "other.test:7"]'

	answers 200 www.good.test:80 deep.www.good.test:443 WWW.Good.Test.:80 other.test:7
	answers 403 good.test:80 notgood.test:80 www.good.test:7 other.test:80 203.0.113.5:80
}

@test "a name with odd bytes is refused before matching, and a refused name is never looked up" {
	given_proxy 'allow: ["*.dns.test"]'

	answers 400 'x\0.dns.test:80' 'x%2e.dns.test:80' 'x@y.dns.test:80' 'x y.dns.test:80' 'x\001.dns.test:80' \
		'x\t.dns.test:80' 'x/.dns.test:80' 'x\\.dns.test:80' '\303\251.dns.test:80' x..dns.test:80 -x.dns.test:80 \
		x.dns.test x.dns.test:0 x.dns.test:65616 x.dns.test:+80 '[fe80::1%lo]:80' 1.2.3.4.5:80
	contains "$(send 'GET http://x.dns.test@other.test/ HTTP/1.1\r\n\r\n')" 'HTTP/1.1 400 '
	answers 403 secret.elsewhere.test:80
	run -1 net check secret.elsewhere.test
	answers 200 Fine.dns.test.:80
	equals "$(<"$MOCK/questions")" fine.dns.test
}

@test "a search domain is tried only for a private rule" {
	given_proxy 'allow: [public.short]' 'allow-private: [wiki.short]'
	in_network sh -c 'echo "search dns.test" >>/etc/resolv.conf'

	answers 502 public.short:80
	answers 200 wiki.short:80
	equals "$(grep public "$MOCK/questions")" public.short
}

@test "open mode reaches public hosts, and no spelling of the host's own networks" {
	given_proxy 'network: open'

	answers 200 other.test:7 203.0.113.5:80 3405803781:80 '[2001:db8:1::5]:80' '[::ffff:203.0.113.5]:80'
	answers 403 {127.0.0.1,127.1,2130706433,0x7f000001,0177.0.0.1,0,0.0.0.0,localhost,a.localhost.}:80 \
		\[{::1,::,::ffff:127.0.0.1,::ffff:a09:5,::127.0.0.1,64:ff9b::a09:5,2002:a09:5::,fd00::1,fe80::1}\]:80 \
		{10.9.0.5,100.64.0.1,169.254.7.7,224.0.0.1,198.51.100.1,198.51.100.9}:80 \[2001:db8:2::{1,9}\]:80 \
		{corp,loop,link,own,neighbour}.test:80
}

@test "an own network needs a rule for the address, or a private rule, which never reaches loopback" {
	given_proxy 'allow: [corp.test, own.test, "corp.test:7", "10.9.0.5:7"]' 'allow-private: [loop.test, link.test]'

	answers 403 {corp,own,loop,link}.test:80
	answers 200 corp.test:7 10.9.0.5:7
	contains "$(fetch http://corp.test/)" 'aibox net allow corp.test --private'
	net allow corp.test --private
	equals "$(fetch https://corp.test/)" 'hello from corp.test'
	answers 403 10.9.0.5:80
}

@test "a name is resolved once, and only an address that was judged is connected to" {
	given_proxy 'allow: ["*.rebind.test", mixed.test]'

	equals "$(fetch http://a.rebind.test/address)" 203.0.113.77
	equals "$(<"$MOCK/questions")" a.rebind.test
	answers 403 a.rebind.test:80
	equals "$(fetch http://mixed.test/address)" 203.0.113.6
}

@test "only a dead name gives 502" {
	given_proxy 'allow: [dead.test, unknown.test, "good.test:9", good.test, halfdead.test]'

	answers 502 dead.test:80 unknown.test:80 good.test:9
	contains "$(fetch http://good.test:9/)" 'good.test:9 cannot be reached: Connection refused'
	answers 200 good.test:80 halfdead.test:80
}

@test "rules that are missing, empty, cut short or of a newer version allow nothing" {
	given_proxy 'allow: [good.test]'
	cp "$POLICY" whole
	local damage
	for damage in 'true' 'head -n -1' 'head -c -2' 'sed 1s/1/2/' 'sed 2inovelty\tyes'; do
		$damage <whole >"$POLICY"
		answers 403 good.test:80
		cp whole "$POLICY"
		answers 200 good.test:80
	done
	rm "$POLICY"
	contains "$(fetch http://good.test/)" 'the proxy cannot read its rules'
}

@test "a provider whose key the host holds is refused in every mode" {
	given_proxy 'network: open' 'allow: [api.provider.test]' 'providers: {mine: {upstream: "https://api.provider.test"}}'
	answers 200 api.provider.test:443

	aibox key set mine <<<sk-test-0123456789abcdef

	answers 403 api.provider.test:443 API.provider.test.:443 api.provider.test:80
	contains "$(fetch http://api.provider.test/)" 'only through the key broker'
	run -35 fetch --connect-to ::203.0.113.5: https://api.provider.test/
	answers 200 good.test:443
}

@test "on port 443 the TLS server name must be the target's" {
	given_proxy 'allow: [good.test, other.test, 203.0.113.5]'

	run -35 fetch --connect-to ::good.test: https://other.test/
	contains "$output" 'access denied'
	equals "$(client scattered_hello other.test)" alert
	equals "$(client scattered_hello good.test 1503010002015a)" alert
	equals "$(<"$MOCK/requests")" ''
	equals "$(client scattered_hello good.test)" handshake
	equals "$(fetch https://203.0.113.5/)" 'hello from 203.0.113.5'
	equals "$(net log --json | jq -c '.blocked[] | [.host, .reason, .count]')" '["good.test","server-name",3]'
}

@test "removing a rule ends its connections, and leaves the others" {
	given_proxy 'allow: ["good.test:7", good.test, "other.test:7"]'
	hold kept "$SOCKET" 'CONNECT other.test:7 HTTP/1.1\r\n\r\nping'
	local kept=$HELD
	hold plain "$SOCKET" 'GET http://good.test/hold HTTP/1.1\r\n\r\n'
	local plain=$HELD
	hold tunnel "$SOCKET" 'CONNECT good.test:7 HTTP/1.1\r\n\r\nping'
	eventually 10 grep -q ping tunnel
	eventually 10 grep -q held plain

	net remove good.test:7 good.test

	eventually 10 has_ended "$HELD"
	eventually 10 has_ended "$plain"
	answers 403 good.test:7
	equals "$(net log --json | jq -c '[.connections[].verdict] | sort')" '["allowed","blocked","cut","cut"]'
	printf pong >>kept.request
	eventually 10 grep -q pingpong kept

	aibox config set network none

	eventually 10 has_ended "$kept"
	contains "$(send 'CONNECT other.test:7 HTTP/1.1\r\n\r\n')" 'aibox config set network allowlist'
}

@test "a rule's expiry ends its connections" {
	given_proxy
	net allow good.test:7 --for 2s
	hold tunnel "$SOCKET" 'CONNECT good.test:7 HTTP/1.1\r\n\r\nping'
	eventually 10 grep -q ping tunnel

	eventually 10 has_ended "$HELD"

	answers 403 good.test:7
}

@test "a loopback rule gets a socket for any protocol, and its removal cuts the connections" {
	given_proxy 'allow: ["[::1]:8000"]'
	net allow localhost:7
	equals "$(in_library 'settings/read net/proxy.door' 'config_load; proxy_door_forwards')" \
		"3128 $SOCKET"$'\n'"8000 $RUN/doors/8000.sock"$'\n'"7 $RUN/doors/7.sock"
	equals "$(curl -sS --unix-socket "$RUN/doors/8000.sock" http://guest/address)" ::1
	eventually 10 test -S "$RUN/doors/7.sock"
	hold stream "$RUN/doors/7.sock" ping
	eventually 10 grep -q ping stream

	net remove 127.0.0.1:7

	eventually 10 has_ended "$HELD"
	eventually 10 test ! -e "$RUN/doors/7.sock"
	lacks "$(in_library 'settings/read net/proxy.door' 'config_load; proxy_door_forwards')" /7.sock
}

@test "preset:apt and preset:npm are the image's mirrors, which may be private" {
	mkdir -p .local/share/aibox/images/debian-13-1
	echo '{"mirrors": {"apt": ["http://corp.test/debian", "http://loop.test/x"], "npm": ["https://ada@good.test:8000/npm/"]}}' \
		>.local/share/aibox/images/debian-13-1/manifest.json
	given_proxy

	answers 200 corp.test:80 corp.test:443 good.test:8000
	answers 403 good.test:80 loop.test:80
	run -0 net check corp.test:80
	equals "$output" 'corp.test:80 is allowed by preset:apt'
}

@test "net check agrees with the proxy, and the log has each verdict with its bytes" {
	given_proxy 'allow: [corp.test, "good.test:7"]'

	run -1 net check https://corp.test/page --json
	equals "$(jq -c '[.allowed, .target, .reason, .command]' <<<"$output")" \
		'[false,"corp.test:443","private","aibox net allow corp.test --private"]'
	answers 403 corp.test:443
	send 'CONNECT good.test:7 HTTP/1.1\r\n\r\nping'
	equals "$(net log --json | jq -c '.connections[] | [.host, .port, .verdict, .rule, .sent, .received]')" \
		'["corp.test",443,"blocked",null,0,0]'$'\n''["good.test",7,"allowed","good.test:7",4,7]'
}
