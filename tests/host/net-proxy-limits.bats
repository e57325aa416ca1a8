#!/usr/bin/env bats
# The proxy at the very edge of its limits.

load ../support/proxy

@test "a head of 64 KiB is passed on, and one byte more is not" {
	local head='GET http://good.test/ HTTP/1.1\r\nX: %s\r\n\r\n' padding
	given_proxy 'allow: [good.test]'
	padding=$(printf '%0*d' $((65536 - 39)) 0)
	equals "$(printf '%b' "${head/\%s/$padding}" | wc -c)" 65536

	contains "$(send "$head" "${padding}0")" '431 The head is over the limit of 64 KiB'
	[[ ! -s $MOCK/requests ]]
	contains "$(send "$head" "$padding")" 'HTTP/1.1 200 '
}

@test "the confined proxy rotates its log, and drops the older file" {
	local log=$HOME/.local/state/aibox/boxes/default/net/net.log
	mkdir -p "${log%/*}"
	truncate -s 10M "$log"
	echo older >"$log.1"
	given_proxy 'allow: [good.test]'

	answers 403 other.test:443

	eventually 20 grep -qs other.test "$log"
	equals "$(stat -c %s "$log.1") $(wc -l <"$log") $(find "${log%/*}" -type f | wc -l)" "$((10 << 20)) 1 2"
}
