#!/usr/bin/env bats
# Tasks on a real Slurm of two nodes, with stand-ins for their VMs.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts are scripts.

load ../support/cluster

setup_file() { given_cluster stand-in; }
teardown_file() { remove_cluster; }

setup() {
	use_cluster
	RUNS=$SHARED/runs-$BATS_TEST_NUMBER
	RUN="echo \$(hostname) >>${RUNS@Q}"
}

queue_is_empty() {
	[[ -z $(as_root_on head squeue --noheader) ]]
}

@test "attempts are one array, which the nodes run with their own keys and none of our variables" {
	run -0 --separate-stderr on head 'HTTPS_PROXY=http://ada:secret@127.0.0.1:9 aibox task --on slurm:all --attempts 3 --max-tokens 3M "$1"' \
		"$RUN; cat /tmp/aibox-*/*/host-env | tr '\\0' ' ' >variables; sleep 2"

	equals "$(sort -u "$RUNS" | xargs) $(wc -l <"$RUNS")" 'node1 node2 3'
	equals "$(aibox tasks compare "${lines[0]}" --json | jq -c 'map([.state, .on, .payer, .limits.tokens]) | unique')" '[["finished","slurm:all","key",1000000]]'
	equals "$(aibox tasks compare "${lines[0]}" --json | jq -r '.[].host.node' | sort)" "$(sort "$RUNS")"
	equals "$(grep -c '_slurm_rpc_submit_batch_job' "$CLUSTER/head/slurm.log")" 1
	variables=$(git show "$(aibox tasks fetch "${lines[2]}" 2>/dev/null):variables")
	contains "$variables" PATH=
	lacks "$variables" secret
	equals "$(ls "$SHARED/jobs")" ''
}

@test "what Slurm refuses leaves no task, one that it holds back says why, and cancel takes it off the queue" {
	local before held
	before=$(aibox tasks list --json | jq length)
	run -1 aibox task --on slurm:nowhere "$RUN"
	contains "$output" 'nvalid partition'
	equals "$(aibox tasks list --json | jq length) $(ls "$SHARED/jobs")" "$before "

	held=$(aibox task --on slurm:brief --detach "$RUN")
	waits_for_time() { [[ $(task_fact "$held" .host.waits_for) == PartitionTimeLimit ]]; }
	eventually 60 waits_for_time
	aibox tasks cancel "$held"
	task_is "$held" cancelled
	eventually 20 queue_is_empty
	[[ ! -e $RUNS ]]
}

# bats test_tags=slow
@test "a node that lacks a key or aibox says so, and starts nothing" {
	on node2 'mv ~/.local/share/aibox/keys ~/keys'
	run -1 aibox task --on slurm:second "$RUN"
	on node2 'mv ~/keys ~/.local/share/aibox/keys; mv ~/.local/bin ~/bin-away'
	contains "$output" 'aibox key set anthropic'
	run -1 aibox task --on slurm:second "$RUN"
	on node2 'mv ~/bin-away ~/.local/bin'
	contains "$output" 'node node2 has no aibox'
	[[ ! -e $RUNS ]]
	aibox task --on slurm:second "$RUN"
}

# bats test_tags=slow
@test "a cancel keeps the work so far" {
	local task
	task=$(aibox task --on slurm --detach "echo partial >partial; $RUN; sleep 100")
	eventually 60 test -e "$RUNS"
	aibox tasks cancel "$task"
	equals "$(task_fact "$task" '[.state, .host.files]')" '["cancelled",1]'
}

# bats test_tags=slow
@test "a batch of 50 runs each line once" {
	run -0 --separate-stderr aibox task --on slurm --batch - < <(for line in {1..50}; do echo "echo $line | tee number >>${RUNS@Q}"; done)
	equals "$(sort -n "$RUNS")" "$(seq 50)"
	equals "$(aibox tasks compare "$(task_fact "${lines[0]}" .batch)" --json | jq -c 'map([.state, .host.files]) | [length, unique]')" '[50,[["finished",1]]]'
	equals "$(git show "$(aibox tasks fetch "${lines[41]}" 2>/dev/null):number")" 42
}

# bats test_tags=slow
@test "a node that dies gives 'interrupted' and nothing runs again; once it is back, fetch salvages the work" {
	local task
	task=$(aibox task --on slurm:first --detach "echo partial >partial; $RUN; sleep 100")
	eventually 60 test -e "$RUNS"
	eventually 30 task_is "$task" running
	power_off node1
	eventually 180 task_is "$task" interrupted
	power_on node1
	eventually 120 nodes_are_idle

	equals "$(git show "$(aibox tasks fetch "$task" 2>/dev/null):partial") $(<"$RUNS")" 'partial node1'
	equals "$(ls "$CLUSTER/node1/home/.local/share/aibox/boxes")" default
}

# bats test_tags=slow
@test "a node that has the user's own home runs a task, and leaves their box alone" {
	on head 'given_machine_set_up "cpus: 1" "job-folder: \"$SHARED/jobs\""; in_library "settings/read vm/disk" "config_load; disk_create"'
	as_root_on node2 mount --bind "$CLUSTER/head/home" "$USER_HOME"
	run -0 --separate-stderr aibox task --on slurm:second "$RUN; echo x >new"
	as_root_on node2 umount --lazy "$USER_HOME"
	aibox tasks fetch "$output"
	equals "$(ls "$CLUSTER/head/home/.local/share/aibox/boxes")" default
	[[ ! -e $CLUSTER/head/home/.local/share/aibox/boxes/default/history ]]
}
