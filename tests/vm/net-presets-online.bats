#!/usr/bin/env bats
# What the image's build learned for the presets, held against the tools' own word. Only yarn itself is downloaded.

load ../support/box

@test "preset:npm has yarn's default registry beside npm's, and not beside a mirror" {
	local yarn npm hosts
	cd "$BATS_TEST_TMPDIR"
	yarn=$(npm exec --yes --ignore-scripts -- yarn@1 --offline --silent config get registry | cut -d / -f 3)
	npm=$(env -i PATH="$PATH" npm config get registry --userconfig none --globalconfig absent | cut -d / -f 3)
	hosts=$(aibox net list --json | jq -r '.rules[] | select(.rule == "preset:npm").hosts[]')

	if grep -qxF "${npm:?}" <<<"$hosts"; then
		equals "$(sort <<<"$hosts")" "$(printf '%s\n' "$npm" "${yarn:?}" | sort)"
	else
		equals "$hosts" "$(aibox exec npm config get registry | cut -d / -f 3)"
	fi
}
