#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr.
# The parts of snapshots that take several boots.

# bats file_tags=slow

load ../support/box
load ../support/snapshot
load ../support/interrupt

setup() {
	given_box
	BOX_DATA=$HOME/.local/share/aibox/boxes/default
}

teardown() {
	local names
	read -ra names < <(snapshot_names)
	((${#names[@]} == 0)) || aibox snapshot delete "${names[@]}" --yes
}

@test "a box that has lost all of /usr is reverted, and a second revert brings the broken state back" {
	given_repository app
	usr=$(in_box 'find /usr/sbin -type f | sort | xargs -d "\n" cat | cksum')
	good=$(fingerprint)
	aibox snapshot create good
	cd "$HOME"
	as_box_root 'find "$1" -mindepth 1 -delete || true; echo junk >"$1/junk"; rm -rf --one-file-system /usr' "$SHARE" 2>/dev/null || true
	broken=$(fingerprint)

	saved=$(aibox snapshot revert good --yes --json | jq -r .saved_as)
	equals "$(fingerprint)" "$good"
	equals "$(in_box 'find /usr/sbin -type f | sort | xargs -d "\n" cat | cksum')" "$usr"

	run -1 aibox snapshot revert "$saved" --yes
	contains "$output" "box 'default' did not start"
	equals "$(fingerprint)" "$broken"
	aibox snapshot revert good --yes
	store_is_tidy
}

@test "open boots a throw-away copy with no way out, which keeps its snapshot from deletion" {
	in_box ': </dev/tcp/127.0.0.1/3128 </dev/tcp/127.0.0.1/3129; echo then >~/state; echo then >file'
	echo sesame >.env
	aibox snapshot create past
	aibox hide add --global .env
	in_box 'echo now | tee ~/state file'
	aibox shutdown
	mkfifo "$BATS_TEST_TMPDIR/input"
	aibox snapshot open past -- bash -c 'cat ~/state "$0/file"; sudo cat "$0/.env"; touch "$0/new" || echo read-only
		for port in 3128 3129; do : </dev/tcp/127.0.0.1/$port || echo closed; done; echo ready; read -r; exit 3' "$PROJECT" \
		<>"$BATS_TEST_TMPDIR/input" >"$BATS_TEST_TMPDIR/output" 3>&- &
	opened=$!
	eventually 300 grep -q ready "$BATS_TEST_TMPDIR/output"
	run -1 aibox snapshot delete past --yes
	contains "$output" "is in use by box 'open-"

	echo >"$BATS_TEST_TMPDIR/input"
	status=0 && wait "$opened" || status=$?
	equals "$status $(xargs <"$BATS_TEST_TMPDIR/output")" '3 then then read-only closed closed ready'
	equals "$(ls "${BOX_DATA%/*}")" default
	equals "$(cat file)" now
	aibox hide remove --global .env
}

live_box_recovers() {
	as_box_root 'echo "$1" >>/etc/steps' "$step"
	aibox snapshot create "after-$step"
	contains "$(in_library vm/libvirt 'virt_domain domblklist')" "$(active_layer)"
}

@test "create and delete on a running box, killed at every step, lose nothing that the guest wrote" {
	for ((step = 1; step < 60; step++)); do
		killed_at_step "$step" snapshot create "killed-$step" || break
		live_box_recovers
	done
	last=$((step - 1))
	for ((step = 1; step < last; step++)); do
		killed_at_step "$step" snapshot delete "after-$step" --yes || break
		aibox snapshot diff "after-$last" >/dev/null
	done
	echo "# killed create at $last steps, and delete at $((step - 1))" >&3
	((last > 12 && last < 59 && step > 6))

	aibox shutdown
	store_is_tidy
	aibox start
	equals "$(as_box_root 'cat /etc/steps; rm /etc/steps')" "$(seq "$last")"
}

@test "the receipt of a real run names its files, risky changes, hosts and tokens, and its command undoes it" {
	given_model anthropic
	given_repository .
	run -0 --separate-stderr aibox run claude -- --allowedTools Bash \
		-p 'RUN: echo agent >a.txt; echo planted >.envrc; curl -s http://other.example.org/' </dev/null
	remove_model
	restore_box_settings

	echo "$stderr" >&3
	contains "$stderr" 'Files     1 added, 1 modified'
	[[ $stderr == *'Risky  '*.envrc* && $stderr == *'Blocked  '*other.example.org* && $stderr =~ Tokens\ +[1-9] ]]
	[[ $stderr =~ Undo\ +aibox\ (undo\ [0-9]+) ]]
	# shellcheck disable=SC2086 # The command's words.
	aibox ${BASH_REMATCH[1]} --yes
	equals "$(git status --short)" ''
	equals "$(aibox undo --list --json | jq '.[-2].receipt | .tokens > 0 and (.network.blocked | length > 0)')" true
}
