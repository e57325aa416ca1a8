#!/usr/bin/env bats
# Updates from the real registries. No agent is given a prompt here, since there is a route out.
# shellcheck disable=SC2154 # bats sets stderr.

# bats file_tags=slow

load ../support/box

# Each harness would cost every check a start of npm, which is slow under emulation.
setup_file() {
	aibox -b default config set harnesses '[claude]'
}

teardown_file() {
	restore_box_settings
}

setup() {
	given_box
}

# checked TARGET: "INSTALLED AVAILABLE STATE"
checked() {
	aibox check-updates --json | jq -r --arg target "$1" '.[] | select(.target == $target) | "\(.installed) \(.available) \(.state)"'
}

@test "harness: a real older version is found and updated, and a failure keeps what works" {
	newest=$("$AIBOX_ROOT/services/harness/claude/latest")
	older=$(npm view --json @anthropic-ai/claude-code-linux-x64 versions | jq -r '.[]' | sort -V | grep -xF -B 1 "$newest" | head -n 1)
	[[ $older != "$newest" ]]
	aibox update "claude@$older"
	contains "$(aibox exec claude --version)" "$older"
	equals "$(checked claude)" "$older $newest outdated"

	run -1 --separate-stderr aibox update claude@0.0.0-none claude --all-boxes
	equals "$output" "default/claude: failed"$'\n'"default/claude: $older -> $newest"
	contains "$stderr" 'cannot fetch @anthropic-ai/claude-code-linux-x64@0.0.0-none'
	contains "$(aibox exec claude --version)" "$newest"
	equals "$(in_box 'ls /opt/aibox/claude | wc -l')" 2
}

@test "os: an older package is found and updated, after a snapshot" {
	# The same files under a lower version, since a mirror need not keep older ones.
	as_box_root 'cd "$(mktemp -d)"; apt-get update; apt-get download hostname; dpkg-deb -R ./*.deb old
		sed -i "s/^Version: .*/Version: 0.1/" old/DEBIAN/control; dpkg-deb -b old; dpkg -i old.deb'
	run -0 --separate-stderr aibox update os
	[[ $output =~ ^os:\ [1-9][0-9]*\ packages?\ updated$ ]]
	contains "$(aibox snapshot list)" before-update
	[[ $(aibox exec dpkg-query -Wf '${Version}' hostname) != 0.1 ]]
	contains "$(checked os)" ' current'
}

@test "kernel: one that the host fetched boots, and is refused once it is changed" {
	manifest=$(echo "$HOME"/.local/share/aibox/images/*/manifest.json)
	jq '.boot.package_version = "6.0-1"' "$manifest" >older.json
	mv older.json "$manifest"
	aibox shutdown --yes
	run -0 --separate-stderr aibox update kernel
	[[ $output =~ ^kernel:\ 6.0-1\ -\>\ ([^,]+), ]]
	newest=${BASH_REMATCH[1]}
	equals "$(checked kernel)" "6.0-1 $newest pending"

	aibox start
	contains "$(aibox exec uname -v)" "$newest"
	aibox exec sudo modprobe overlay
	equals "$(checked kernel)" "$newest $newest current"

	aibox shutdown --yes
	initrd=$HOME/.local/share/aibox/boxes/default/kernel/boot/initrd
	chmod u+w "$initrd" && echo changed >>"$initrd"
	run -1 aibox start
	contains "$output" 'do not match their SHA-256 sums'
	rm -r "${initrd%/boot/*}"
}

@test "setup: a harness is added later, and is not kept in the settings if that fails" {
	as_box_root 'rm -r /opt/aibox/codex /usr/local/bin/codex'
	aibox config set network none
	run -1 aibox setup codex
	contains "$output" "codex was not added to box 'default'"
	lacks "$(aibox config get harnesses)" codex

	aibox config unset network
	aibox setup codex
	contains "$(aibox config get harnesses)" codex
	contains "$(aibox exec codex --version)" codex-cli
}
