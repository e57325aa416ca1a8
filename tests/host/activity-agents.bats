#!/usr/bin/env bats
# Agents' states, from the guest's hook to "aibox ps" and the notices, with the real tunnel and a stand-in guest.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts are for the guest.

load ../support/link
load ../support/notices

setup() {
	given_host
	GUEST=$BATS_TEST_TMPDIR/default-home
	given_guest default
	given_notify_command
}

teardown() {
	tail "$HOME"/{told,.local/state/aibox/boxes/default/tunnel.log}
	remove_host
}

# given_agent NAME [SESSION]: Claude Code's stand-in, in the folder ~/NAME, which runs each line that agent_does gives it.
given_agent() {
	git init -q -b "branch-$1" "$GUEST/$1"
	mkfifo "$GUEST/$1.orders"
	install -D /dev/stdin "$GUEST/claude/run" <<<$'#!/bin/bash\nPATH+=:/aibox/services/guest\nwhile read -r order; do eval "$order" </dev/null; done'
	guest "cd $1; AIBOX_SESSION=${2-} /aibox/services/guest/agent-states launch ~/claude/run 0<>../$1.orders &>/dev/null &"
}

agent_does() {
	echo "$2" >"$GUEST/$1.orders"
}

# given_liar SCRIPT: runs in the place of the guest's reporter.
given_liar() {
	printf '%s\n' 'if [[ $2 == *agent-states* ]]; then' "$1" 'exit; fi' >"$GUEST/on-session"
	aibox tunnel start
}

@test "an agent is listed with its state, branch and tokens, and its question and its end are told once each" {
	aibox key set anthropic <<<sk-made-up
	start_desktop
	in_library settings/host-env host_env_capture
	aibox tunnel start
	given_agent app
	await_ps 'map([.kind, .name, .id, .box, .project, .harness, .state, .branch, .tokens, .folder, .title])' \
		'[["box","default",null,"default","default","claude","unknown","branch-app",0,"/home/agent/app",null]]'

	agent_does app 'agent-hook working; agent-hook waiting'
	eventually 20 told_of waiting
	ps_shows '.[0] | [.state, now - .since < 20]' '["waiting",true]'
	equals "$(tail -n 1 notifications)" \
		'{"title": "aibox: claude waits for you in box '\''default'\''", "body": "Folder: /home/agent/app\nBranch: branch-app\nSee: aibox ps"}'

	printf 'aibox-usage 1\nhold 14 %s anthropic - 0 0\nused 14 %s anthropic - 12000 345\n' "$EPOCHSECONDS"{,} \
		>"$HOME/.local/share/aibox/boxes/default/usage/$(date +%F)"
	agent_does app 'git switch -qc fix; agent-hook working; /aibox/services/guest/agent-states launch agent-hook waiting'
	await_ps 'map([.state, .branch, .tokens])' '[["working","fix",12345]]'
	[[ $(aibox ps | tail -n 1) =~ ^box\ +default\ +claude\ +working\ +[0-9]+s\ +fix\ +12k\ +/home/agent/app$ ]]

	agent_does app 'agent-hook finished; exit'
	await_ps . '[]'
	eventually 20 told_of waiting finished
	equals "$(jq -sc '.[1] | [.kind, .name, .project, .harness]' told)" '["box","default","default","claude"]'
}

@test "a flood of lies is bounded and shown as text, and ps does not wait for a guest that has stopped answering" {
	given_liar 'for ((n = 1; n < 100000; n++)); do
			echo agents
			printf "$n-1 0 claude finished 1 running none a\033[2J\342\200\256<b>\$(id)\377z /x\n"
			printf "$n-%s 0 \$(reboot) waiting 1 running none  /%0300d\n" {2..40}{,}
			printf "\0"
		done'
	await_ps 'map(select(.state != "stopped")) | length' 32
	run -0 --separate-stderr aibox ps --json
	equals "$(jq -c '(map([.harness, .branch, .tokens]) | unique), (map(.folder | length) | max)' <<<"$output")" \
		$'[[null,null,null],["claude","a?[2J?<b>$(id)",null]]\n200'
	eventually 20 test -s told
	contains "$(jq -r .body told)" 'news of 31 more agents'

	kill -STOP "$(recorded_pid tunnel/master)"
	run -0 aibox ps
	kill -CONT "$(recorded_pid tunnel/master)"
	aibox tunnel stop
	run -0 --separate-stderr aibox ps --json
	equals "$(jq -c 'map([.state, .since]) | unique' <<<"$output")" '[["unknown",null]]'
	contains "$stderr" "box 'default' does not say what its agents do"
}

# bats test_tags=slow
@test "a guest that keeps finishing gets five notices at once, and its latest news a minute later" {
	given_liar 'for n in {1..12}; do printf "agents\n1-1 0 claude finished $n running none b$n /x\n\0"; sleep 1; done; sleep 200'
	await_ps 'map(.branch)' '["b12"]' 60
	told_of finished{,,,,}
	eventually 70 told_of finished{,,,,,}
	contains "$(tail -n 1 told)" 'Branch: b12'
}

# bats test_tags=slow
@test "endless bytes, and endless reports, cost the host little" {
	local flood before
	cpu_ticks() { awk '{ print $14 + $15 + $16 + $17 }' "/proc/$(recorded_pid tunnel/agents)/stat"; }
	for flood in 'cat /dev/zero' 'yes' 'yes agents' 'while printf "agents\n%s\0" "$(printf "$RANDOM-%s 0 claude finished 1 running none \303\251 %0225d\n" {1..64}{,} |
			head -n 32 | sed "s/00/\xc3\xa9/g")"; do :; done'; do
		given_liar "$flood"
		eventually 20 in_library base/process 'process_alive tunnel/agents'
		sleep 1
		before=$(cpu_ticks)
		sleep 10
		echo "$flood: $(($(cpu_ticks) - before)) ticks in 10 s"
		(($(cpu_ticks) - before < 60))
		aibox tunnel stop
	done
}

# bats test_tags=slow
@test "a detached agent keeps its state over a lost link, and its end in the middle of its work is told and stays listed" {
	local since
	aibox tunnel start
	in_library session/agents 'agent_register 1-4242 claude /home/agent/app 1'
	given_agent app 4242
	given_agent other
	agent_does app 'agent-hook finished'
	eventually 20 told_of finished
	await_ps 'map([.state, .attached, .tokens_shared])' '[["finished",false,true],["unknown",false,true]]'
	since=$(aibox ps --json | jq '.[0].since')

	aibox tunnel restart
	await_ps '.[0] | [.state, .since]' "[\"finished\",$since]"
	agent_does other exit
	agent_does app 'agent-hook working; kill -KILL $$'
	await_ps 'map([.state, .branch])' '[["stopped","branch-app"]]'
	eventually 20 told_of finished ended
}
