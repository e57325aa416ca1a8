#!/usr/bin/env bats
# The proxy behind a company's, which is a real tinyproxy with a password.

load ../support/proxy

COMPANY=http://ada:pass%2Dword@corp.test:8080

given_company_proxy() {
	printf '%s\n' 'Port 8080' 'Listen 10.9.0.5' 'BasicAuth ada pass-word' 'LogLevel Connect' \
		"LogFile \"$PWD/company.log\"" >company.conf
	start_in_network tinyproxy -d -c company.conf 2>/dev/null
	eventually 10 listens 8080
}

@test "HTTP, TLS and a server that speaks first go through it, under the box's rules" {
	given_company_proxy
	given_proxy "upstream-proxy: $COMPANY" 'allow: [good.test, "good.test:25"]'

	equals "$(fetch -U guest:other https://good.test/ http://good.test/{,})" \
		'hello from good.testhello from good.testhello from good.test'
	equals "$(client send_after_server_end)" '220 ready'
	answers 403 other.test:443
	run -35 fetch --connect-to ::good.test: https://other.test/
	contains "$(<company.log)" 'CONNECT good.test:443'
	contains "$(<company.log)" 'GET http://good.test/'
	lacks "$(<company.log)" other.test
}

@test "names go to it unresolved, while addresses and localhost are still judged" {
	given_company_proxy
	https_proxy=$COMPANY given_proxy 'network: open' 'allow: ["127.0.0.1:7"]'

	answers 200 once.dns.test:80 203.0.113.5:80 localhost:7
	equals "$(<"$MOCK/questions")" once.dns.test
	answers 403 10.9.0.5:80 localhost:80 0x7f.1:80 198.51.100.9:80
	equals "$(grep -Eo 'CONNECT [^ ]+' company.log)" $'CONNECT once.dns.test:80\nCONNECT 203.0.113.5:80'
}

@test "hosts in NO_PROXY are reached directly, and judged in full" {
	given_company_proxy
	HTTPS_PROXY=$COMPANY NO_PROXY='.good.test, corp.test,203.0.113.0/28' given_proxy 'network: open'

	answers 200 www.good.test:80 203.0.113.5:80 203.0.113.99:80 notgood.test:80
	answers 403 corp.test:80
	equals "$(grep -Eo 'CONNECT [^ ]+' company.log)" $'CONNECT 203.0.113.99:80\nCONNECT notgood.test:80'
}

@test "the password reaches no guest, server, log or command line" {
	given_company_proxy
	given_proxy "upstream-proxy: $COMPANY" 'network: open'

	fetch -i http://good.test/headers http://unknown.test/ >seen
	# After a chunked answer, tinyproxy would hand a second request to the server unread.
	fetch http://good.test/{never-close,headers} >>seen
	lacks "$(<"$MOCK/requests")" CREDENTIALS
	fetch -i -X TRACE http://good.test/ >>seen
	equals "$(grep -ao '^HTTP/1.1 ...' seen | xargs)" 'HTTP/1.1 200 HTTP/1.1 500 HTTP/1.1 405'
	lacks "$(<seen)" '<html'
	{ net list --json && net log && net check good.test && cat "/proc/$PROXY"/{cmdline,environ}; } >>seen
	run -1 grep -raE "pass(-|%2D)word|$(printf ada:pass-word | base64 | tr -d =)" seen .local/state
}

@test "a wrong password, a dead proxy or one of another kind gives 502, never a direct connection" {
	given_company_proxy
	given_proxy 'upstream-proxy: http://ada:wrong@corp.test:8080' 'allow: [good.test]'
	contains "$(send 'CONNECT good.test:443 HTTP/1.1\r\n\r\n')" '502 aibox: good.test:443 cannot be reached: the company proxy'

	aibox config set upstream-proxy corp.test:8080
	run -0 fetch -i http://good.test/
	contains "${lines[0]}" '502 aibox: good.test:80 cannot be reached: the company proxy wants another name or password'
	lacks "$output" Authenticate

	aibox config set upstream-proxy corp.test:9
	contains "$(fetch http://good.test/)" 'the company proxy: Connection refused'

	aibox config set upstream-proxy https://corp.test:8080
	contains "$(fetch http://good.test/)" 'the company proxy must be an http:// URL'
	equals "$(<"$MOCK/requests")" ''
}
