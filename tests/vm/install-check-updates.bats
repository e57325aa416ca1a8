#!/usr/bin/env bats
# With no route out. install-update-online.bats has the registries.

# bats file_tags=slow

load ../support/box

setup() {
	given_box
}

@test "check-updates gives what is installed, and says unknown where no registry answers" {
	version=$(aibox exec claude --version)
	run -0 --separate-stderr aibox check-updates --json
	equals "$(jq -r '.[] | select(.box) | "\(.target) \(.available) \(.state)"' <<<"$output" | head -n 3)" \
		$'os null unknown\nkernel null unknown\nclaude null unknown'
	equals "$(jq -r '.[] | select(.target == "claude").installed' <<<"$output")" "${version%% *}"
	contains "$(aibox exec uname -v)" "$(jq -er '.[] | select(.target == "kernel").installed' <<<"$output")"
}
