#!/usr/bin/env bats
# One box, through one fault after another.

load ../support/faults

setup_file() {
	given_soak_home
	given_soak_box default
}

teardown_file() { remove_box_home; }
setup() { given_origin; }

teardown() {
	[[ -n ${BATS_TEST_COMPLETED-} ]] || aibox logs
	aibox shutdown --force
	end_started
}

@test "20 starts and shutdowns keep what was written and not synced" {
	local cycle written
	for cycle in {1..20}; do
		aibox start
		written=$(in_box 'echo "$1" | tee -a cycles ~/cycles ~/.claude/cycles >/dev/null; paste cycles ~/cycles ~/.claude/cycles' "$cycle")
		equals "$written" "$(paste <(seq "$cycle") <(seq "$cycle") <(seq "$cycle"))"
		ends_cleanly
	done
}

@test "each process is killed in turn, under load" {
	aibox start
	kill_each .
	ends_cleanly
}

@test "a start that is killed at any moment is finished by the next" {
	local seconds starter
	for seconds in 0.2 0.5 1 2 8; do
		prlimit --rttime="$MARK" "$AIBOX_ROOT/aibox" start 3>&- &
		starter=$!
		sleep "$seconds"
		kill -KILL "$starter" || true
		aibox start
		box_works
		ends_cleanly
	done
}

@test "50 commands run at once" {
	aibox start
	exec_at_once 50
	ends_cleanly
}

@test "conflicting commands at once leave a true status, and every change that was accepted" {
	local round
	aibox start
	start_load
	stop_load
	aibox snapshot create first
	for round in 1 2 3; do
		at_once start 'shutdown --yes' 'restart --yes' 'snapshot revert first --yes' "snapshot create round-$round" 'tunnel restart' \
			'exec true' "net allow one-$round.example.org" "net allow two-$round.example.org" "service add web-$round 300$round" 'status --json'
		status_is_true
		aibox start
		box_works
		no_record_is_lost
		contains "$(aibox snapshot list)" "round-$round"
		equals "$(aibox config get allow | grep -c -- "-$round.example.org")" 2
		aibox status --json | jq -e --arg name "web-$round" '.services[] | select(.name == $name) | .url'
	done
	ends_cleanly
}

@test "a guest floods the link, its console and the proxy" {
	aibox start
	start_load
	flood 90
	no_record_is_lost
	ends_cleanly
}

@test "a guest that writes over its own link gets it back" {
	local round
	aibox start
	start_load
	for round in {1..5}; do
		as_box_root 'setsid -f sh -c "$1" >/dev/null 2>&1 </dev/null' 'sleep 1; systemctl stop aibox-link; pkill -x "sshd(-session)?"; sleep 1
			timeout 10 cat /dev/urandom >$(echo /dev/vport*); touch flooded; systemctl start aibox-link'
		eventually 120 rm "$HOME/default/flooded" 2>/dev/null
		eventually 180 box_works
	done
	no_record_is_lost
	ends_cleanly
}
