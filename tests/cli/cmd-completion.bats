#!/usr/bin/env bats
# What completion makes of the commands' help. tests/host/install-package.bats has the shells.

load ../support/common

setup() { given_home; }
teardown() { remove_home; }

offers() {
	equals "$(aibox completion -- "${@:2}" | paste -sd ' ')" "$1"
}

@test "completion follows the help: commands, actions, their own options, values and boxes" {
	given_box_config work
	offers 'snapshot' sn
	offers 'off on' -b work tunnel lan ''
	offers '--from --help --yes' image export file -
	offers '--global' config set memory --g
	offers 'key subscription' login claude --use ''
	offers 'kernel' update os k
	offers 'claude codex' run -p 80 c
	offers 'work' -b ''
	offers 'work' box remove ''
	offers '' image export ''
	offers '' run claude -- -
	offers '' ../ui ''
}

@test "each option in a usage line is offered" {
	local words typed offered option checked=0
	while read -ra words; do
		read -ra typed < <(grep -oE '^([a-z][a-z-]* )+' <<<"${words[*]}")
		offered="${typed[*]}: $(aibox completion -- "${typed[@]}" -- | paste -sd ' ') "
		while read -r option; do
			contains "$offered" " $option "
			checked=$((checked + 1))
		done < <(grep -oE -- '--[a-z][a-z0-9-]*' <<<"${words[*]}")
	done < <(sed -n 's/^#: aibox \([a-z-]* .*--\)/\1/p' "$AIBOX_ROOT"/lib/cmd/*.sh)
	((checked > 50))
}
