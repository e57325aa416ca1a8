#!/usr/bin/env bats
# Our own lints, and the assertions: each must be able to fail.
# shellcheck disable=SC2030,SC2031 # layout_says runs in the test that calls it.

load ../support/common

setup() { given_home; }
teardown() { remove_home; }

@test "the lint names a call that switches set -e off for a function that needs it, and passes the same call through attempt" {
	printf '%s\n' 'save() { cp a b; echo saved; }' 'outer() { save; }' 'attempt status outer' >good.sh
	"$AIBOX_ROOT/tests/lint/errexit.py" good.sh
	cat good.sh - <<<'outer || true' >bad.sh
	run -1 "$AIBOX_ROOT/tests/lint/errexit.py" bad.sh
	equals "$output" 'bad.sh:4: "set -e" is off for outer, which needs it for cp in save'
}

# layout_says TEXT: of a small tree, whose map has low/ above high/.
layout_says() {
	mkdir -p docs
	printf '| `lib/%s/` | |\n' low high >docs/contributing.md
	echo 'use() { :; }' >lib/core.sh
	echo 'use' >>lib/core.sh
	run "$AIBOX_ROOT/tests/lint/layout.py" lib/core.sh lib/*/*.sh
	equals "$status $output" "$((${#1} > 0)) $1"
}

@test "the layout's lint names a missing use, a needless one, one against the order, a cycle and another's variable" {
	mkdir -p lib/{low,high}
	echo 'LIMIT=1; low_work() { :; }' >lib/low/a.sh
	echo 'use low/a; high_work() { low_work; }' >lib/high/b.sh
	layout_says ''

	echo 'high_work() { attempt _ low_work; }' >lib/high/b.sh
	layout_says 'lib/high/b.sh: high_work needs low_work, so add: use low/a'
	echo 'use low/a; high_work() { :; }' >lib/high/b.sh
	layout_says 'lib/high/b.sh: it uses low/a, and needs nothing of it'
	echo 'use low/a; high_work() { LIMIT=2; }' >lib/high/b.sh
	layout_says 'lib/high/b.sh: it assigns LIMIT, which belongs to low/a'
	echo 'high_work() { ! true || cat disk.json; }' >lib/high/b.sh
	layout_says $'lib/high/b.sh: disk.json belongs to lib/vm/disk-record.sh\nlib/high/b.sh: line 1: write "! A || B" as "if A; then B; fi"'

	echo 'high_work() { :; }' >lib/high/b.sh
	echo 'use high/b; low_work() { high_work; }' >lib/low/a.sh
	layout_says 'lib/low/a.sh: it uses high/b, and high/ is not above low/ on the map'
	echo 'use low/c; low_work() { other_work; }' >lib/low/a.sh
	echo 'use low/a; other_work() { low_work; }' >lib/low/c.sh
	layout_says 'these depend on each other: low/a <- low/c <- low/a'
}

@test "an assertion that something is absent fails when its command has crashed" {
	local script='source "$AIBOX_ROOT/tests/support/assertions.bash"'
	bash -c "$script"'; lacks "$(echo a)" b && equals "$(true)" ""'
	run -1 bash -c "$script"'; lacks "$(exit 139)" b'
	contains "$output" 'ended with status 139'
	run -1 bash -c "$script"'; equals "$(false)" ""'

	printf '%s\n' 'lacks "$(one)" a' 'lacks "$(one | two)" a' 'equals "$(one)$(two)" ""' 'equals "$(one | two)" a' >sample.bats
	run -1 "$AIBOX_ROOT/tests/lint/assertions.py" sample.bats
	equals "$(cut -d : -f 2 <<<"$output" | xargs)" '2 3'
}
