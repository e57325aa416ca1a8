#!/usr/bin/env bats
# Takes over half a minute, since it waits for the real limit.

# bats file_tags=slow

load ../support/proxy

@test "a head that trickles in is served within 30 s and refused after, and silent streams outlast it" {
	given_proxy 'allow: [good.test, "good.test:7"]'

	run -0 client slow_head_and_quiet_stream

	equals "$output" $'HTTP/1.1 200 OK\nHTTP/1.1 408 The head took longer than the limit of 30 s\nstill here; open'
}
