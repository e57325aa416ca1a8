#!/usr/bin/env bats
# Installs from the real mirrors, with the rules that a new box has.

# bats file_tags=slow

load ../support/box

setup() {
	given_box
}

@test "apt and npm work in a new box, and nothing is blocked" {
	local started=$EPOCHSECONDS
	as_box_root 'apt-get update -q && apt-get install -qy hello'
	equals "$(aibox exec hello)" 'Hello, world!'
	aibox exec npm install --no-audit --no-fund is-number
	equals "$(aibox exec node -p 'require("is-number")(5)')" true

	run -0 aibox net log --json --last 0
	equals "$(jq -c '[.connections[].rule | select(. == "preset:apt" or . == "preset:npm")] | length > 1' <<<"$output")" true
	equals "$(jq -c --argjson started "$started" '.blocked | map(select(.last >= $started))' <<<"$output")" '[]'
}
