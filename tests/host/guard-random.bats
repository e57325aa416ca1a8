#!/usr/bin/env bats
# The guard on random input, against git's reading of a config and a fresh scan; and when it is cut off.

# bats file_tags=slow

load ../support/common
load ../support/namespace
load ../support/guard
load ../support/interrupt

setup() { given_share; }
teardown() {
	end_started
	remove_home
}

random_input() {
	python3 "$AIBOX_ROOT/tests/support/guard_random.py" "$1" "$SHARE/random" "${@:2}"
}

report() {
	in_library guard/scan 'guard_read "$1"; for ((i = 0; i < GUARD_LOADED; i++)); do
		guard_finding "$i"; echo "${FINDING[id]} ${FINDING[kind]} ${FINDING[shown]}"; done' "$1"
}

@test "every config in which git finds a pager is urgent" {
	take_baseline
	random_input configs 1 3000 | sed 's|.*|added random/&/.git/config !|' | sort >"$HOME/expected"
	findings | sort >"$HOME/found"

	(($(wc -l <"$HOME/expected") > 300 && $(wc -l <"$HOME/found") < 3000))
	equals "$(comm -23 "$HOME/expected" "$HOME/found")" ''
}

@test "after random changes the watcher reports what a fresh scan does" {
	local seed
	mkdir -p "$SHARE/random" "$(in_library '' 'echo "$BOX_RUN"')"
	take_baseline
	start "$AIBOX_ROOT/services/host/door" default guard
	for seed in {1..15}; do
		random_input churn "$seed" 600
		findings >/dev/null
		report scan >"$HOME/expected"
		eventually 5 eval 'report live 2>/dev/null | cmp -s - "$HOME/expected"' || report live | diff - "$HOME/expected"
	done
	(($(wc -l <"$HOME/expected") > 10))
}

@test "a restore that is killed at any step loses neither version, and the next one finishes" {
	local step=0 call
	put .envrc good
	take_baseline
	recovers() {
		[[ $(<.envrc) == good ]] || aibox review --restore .envrc --yes
		equals "$(<.envrc)" good
		grep -rqx "$1" "$GUARD/saved"
		findings_are
		equals "$(ls -A)" $'.envrc\n.git\nfile'
	}
	while put .envrc "evil $((++step))" && killed_at_step "$step" review --restore .envrc --yes; do recovers "evil $step"; done
	((step > 2))
	for call in fsync:{1,2} rename:{1,2} renameat:1 fchmod:1; do
		put .envrc "evil $call"
		killed_at_call "${call%:*}" "${call#*:}" review --restore .envrc --yes
		recovers "evil $call"
	done
}
