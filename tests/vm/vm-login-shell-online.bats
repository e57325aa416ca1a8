#!/usr/bin/env bats
# The real fish, zsh and tcsh as the guest's login shell.

# bats file_tags=slow

load ../support/box

setup() { given_box; }
teardown() { as_box_root 'usermod --shell /bin/bash agent'; }

@test "exec, cp, the shell, ssh and our own commands work under each" {
	local shell
	as_box_root 'apt-get update -q && apt-get install -qy fish zsh tcsh'
	aibox ssh-config >"$BATS_TEST_TMPDIR/config"
	for shell in fish zsh tcsh; do
		as_box_root 'chsh -s "/usr/bin/$1" agent' "$shell"
		aibox tunnel restart
		run -7 in_box 'echo "$1 $SHELL"; exit 7' "it's \\ !"
		equals "$output" "it's \\ ! /usr/bin/$shell"
		aibox cp box:/etc/passwd passwd
		aibox cp passwd "box:/tmp/$shell"
		run -0 aibox shell <<<'sh -c '\''readlink /proc/$PPID/exe; true'\''; true'
		contains "$output" "/usr/bin/$shell"
		equals "$(ssh -F "$BATS_TEST_TMPDIR/config" aibox-default "tail -n 1 /tmp/$shell")" "$(tail -n 1 passwd)"
		aibox status --json --resources | jq -e .resources.disk_total
	done
}
