#!/usr/bin/env bats
# docs/security.md rests its claims on tests, so a test that is renamed or removed must not go unnoticed.

load ../support/common

@test "every test that the security page names exists" {
	local file title count=0 missing=''
	while IFS='"' read -r file title _; do
		count=$((count + 1))
		grep -qsF "@test \"$title\" {" "$AIBOX_ROOT/tests/${file//[\` ]/}.bats" || missing+="$file$title"$'\n'
	done < <(grep -oE '`[a-z]+/[a-z-]+` "[^"]+"' "$AIBOX_ROOT/docs/security.md")
	equals "$missing" ''
	# None is passed over for being written in another way.
	equals "$count" "$(grep -oE '`(cli|host|vm|root)/[^`]*`' "$AIBOX_ROOT/docs/security.md" | wc -l)"
	((count > 0))
}
