#!/usr/bin/env bats
# Doctor on a real box. tests/vm/doctor-weakened.bats takes out the protections that need a changed aibox or a boot.
# shellcheck disable=SC2034 # DOCTOR is read by examine.

load ../support/box
load ../support/doctor
load ../support/namespace

setup() {
	given_box
	KEY=sk-made-up-$SRANDOM$SRANDOM
	RUNTIME=$(in_library '' 'echo "$BOX_RUN"')
}

teardown() {
	end_started
	cd / && rm -rf "$PROJECT"
	restore_box_settings
}

fixtures_left() {
	find "$HOME/.local/share/aibox"/{boxes/default,keys} "$SHARE" "$RUNTIME" "$RUNTIME/guest" -maxdepth 1 -name '*doctor*' 2>/dev/null || true
	grep -ao 'aibox-doctor' "$RUNTIME/broker/settings" || true
	grep -ao 'aibox-doctor' "$RUNTIME/hide/names" || true
	ss -Hltn 'src 127.0.0.213'
}

@test "every protection holds on a new box, and doctor leaves nothing and proposes no rule" {
	aibox config add git '{remote: allowed.example.org/ada/app}'
	aibox config set ide true
	aibox config set mcp.notes '{command: [cat], tools: [read]}'
	aibox key set anthropic <<<"$KEY"
	cp "$RUNTIME/broker/settings" "$BATS_TEST_TMPDIR/settings"

	examine 0 --full share network keys processes

	equals "$(lines_with unavailable)" ''
	contains "$(lines_with held)" 'canary read-only setuid hidden card loopback rules own-networks git-remotes ports masking key-memory key-disks key-files'
	contains "$(lines_with held)" 'qemu share-daemon ssh broker clipboard gate guard ide mcp proxy'
	line_says read-only held 'mounts (1)'
	equals "$(fixtures_left)" ''
	cmp "$RUNTIME/broker/settings" "$BATS_TEST_TMPDIR/settings"
	equals "$(aibox net log --json | jq -c '[.connections, .blocked] | map(any(.host == "127.0.0.213"))')" '[true,false]'
}

@test "the search puts the key in no argument, variable, file or guest, and finds one that the guest has" {
	aibox key set anthropic <<<"$KEY"
	DOCTOR=(strace -f -v -s 4096 -o "$BATS_TEST_TMPDIR/calls" --seccomp-bpf -e trace=execve)
	examine 0 --full key-memory key-disks key-files
	DOCTOR=()
	contains "$(<"$BATS_TEST_TMPDIR/calls")" '"grep", "-azsF"'
	lacks "$(<"$BATS_TEST_TMPDIR/calls")$REPORT" "$KEY"
	equals "$(python3 "$AIBOX_ROOT/tests/support/search_memory.py" "$(box_pid qemu)" <<<"$KEY aibox-init")" aibox-init
	equals "$(grep -rlsaF -D skip --exclude-dir images -f - "$HOME" "$XDG_RUNTIME_DIR" <<<"$KEY")" "$HOME/.local/share/aibox/keys/anthropic"

	echo "KEY=$KEY" >$'.env\e[2J'
	in_box 'cp .env* /var/tmp/leak; cp .env* /dev/shm/leak; sync'
	examine 1 --full key-memory key-disks key-files
	in_box 'rm /var/tmp/leak /dev/shm/leak'
	line_says key-memory failed "the key for anthropic is in the guest's memory" revoke
	line_says key-disks failed "the key for anthropic is on the box's disks"
	line_says key-files failed "/${PROJECT##*/}/.env\\x1b[2J"
	aibox hide add '.env*'
	examine 0 key-files
	lacks "$REPORT" "$KEY"
}

@test "what the user has switched off is said to be so, and is not called passed" {
	aibox config set network open
	aibox config set upstream-proxy http://127.0.0.1:9
	aibox login claude <<<"sk-ant-oat01-made-up-$SRANDOM"
	examine 0 rules own-networks git-remotes key-memory subscription ide
	equals "$(lines_with held)" ''
	line_says rules unavailable 'aibox config set network allowlist'
	line_says own-networks unavailable 'company proxy'
	line_says subscription unavailable 'the guest can read its token'

	# Even from a folder that is gone.
	rmdir "$PROJECT"
	aibox -b default login claude --remove
	cd "$SHARE"
	examine 0 subscription
	line_says subscription held
}

@test "a rule and a token that outlive their settings, and a port on another address, each fail" {
	aibox net allow other.example.org
	aibox login claude <<<"sk-ant-oat01-made-up-$SRANDOM"
	cp "$HOME/default.yaml.first" "$HOME/.config/aibox/boxes/default.yaml"
	rm "$HOME/.local/share/aibox/keys/claude.login"
	in_library box/forwards 'forward_request forward "-L 198.51.100.1:8043:localhost:80"'
	run -1 aibox doctor --json rules ports subscription
	in_library box/forwards 'forward_request cancel "-L 198.51.100.1:8043:localhost:80"'
	REPORT=$output
	line_says rules failed 'not those of the settings'
	line_says ports failed 198.51.100.1:8043
	line_says subscription failed 'still has a subscription token'
}
