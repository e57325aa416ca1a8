#!/usr/bin/env bats

load ../support/faults

setup_file() { given_soak_home; }
teardown_file() { remove_box_home; }
teardown() { end_started; }

# in_each_box WORD...: that aibox command, side by side.
in_each_box() {
	local name job jobs=()
	for name in a b c d; do
		aibox -b "$name" "$@" &
		jobs+=($!)
	done
	for job in "${jobs[@]}"; do wait "$job"; done
}

@test "4 boxes start, work and stop at once, and the death of one leaves the others" {
	local name
	given_origin
	for name in a b c d; do given_soak_box "$name"; done
	in_each_box start
	export AIBOX_BOX
	for AIBOX_BOX in a b c d; do
		equals "$(aibox exec hostname)" "$AIBOX_BOX"
		start_load
	done

	kill_role "$(our_roles | grep -F guest=aibox-a)"
	for AIBOX_BOX in a b c d; do status_is_true; done
	aibox -b a start
	for AIBOX_BOX in a b c d; do
		box_works
		no_record_is_lost
	done

	in_each_box shutdown --yes
	ends_cleanly
}
