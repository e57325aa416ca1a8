#!/usr/bin/env bats
# A task on another machine by each path, with a real box, real Claude Code and a mock model.
# bats file_tags=slow
# shellcheck disable=SC2154,SC2016 # bats sets stderr and output; prompts are scripts.

load ../support/box
load ../support/cluster

setup_file() {
	given_cluster real
	on head 'echo "echo from the script | sudo tee /etc/set-up" >~/set-up.sh; aibox config add setup ~/set-up.sh; aibox config add allow 127.0.0.1:8099'
}

teardown_file() { remove_cluster; }
setup() { use_cluster; }

# The node's mock model is a port of its host, which the box at home may reach and the job's must not.
runs_on() {
	run -0 --separate-stderr aibox task --on "$1" --check 'test -s result' \
		'RUN: { cat /etc/set-up; curl -s -o /dev/null -w "%{http_code}\n" --noproxy "" -x "$HTTP_PROXY" http://127.0.0.1:8099/; } >result'
	equals "$(task_fact "$output" '[.state, .host.tokens > 0, (.host.network.blocked | map(.port) | index(8099) != null)]')" '["finished",true,true]'
	run -0 --separate-stderr aibox tasks fetch "$output"
	equals "$(git show "$output:result" | xargs) $(git log -1 --format=%an "$output")" 'from the script 403 Test User'
	equals "$(ls "$CLUSTER/$2/home/.local/share/aibox/boxes")" default
}

@test "over ssh" {
	runs_on node1 node1
}

@test "on Slurm" {
	runs_on slurm:second node2
}
