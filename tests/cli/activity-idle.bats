#!/usr/bin/env bats
# When an idle box is shut down. The tests move the shell's clock, and a sleeping process stands in for each of the box's.
# shellcheck disable=SC2016 # For the library's shell.

load ../support/common
load ../support/namespace

setup() {
	given_home
	given_box_config default 'idle-shutdown: 1m'
	given_running default
}

teardown() {
	end_started
	remove_home
}

given_running() {
	export AIBOX_BOX=$1
	RUN=$(in_library runtime/markers 'mkdir -p "$BOX_RUN"/{tunnel,sessions,agents} "$BOX_DATA"; marker_set ready; marker_set link.up; echo "$BOX_RUN"')
	start bash -c 'trap ": >\"\$0/stopping\"" TERM; for _ in {1..600}; do sleep 0.1 || exit; [[ ! -e $0/stopping ]] || exit; done' "$RUN"
	in_library '' 'for name in vm qemu tunnel/master tunnel/agents; do process_record "$name" "$1"; done' "$!"
	given_claims
}

# given_claims ['STATE TERMINAL'...]
given_claims() {
	in_library activity/claims 'n=0 report=agents$'\''\n'\''; for claim; do report+="$((++n))-1 7 claude ${claim% *} 1 running ${claim#* } main /x"$'\''\n'\''; done
		claims_take "$report"; claims_save true' "$@"
}

# after SECONDS [CODE]: prints what has become of the box after so long. CODE runs before each tick.
after() {
	in_library 'activity/idle activity/in-use runtime/markers' 'for ((time = 0; time <= $1; time += 10)); do
			SECONDS=$time; eval "$2"; idle_tend 12
		done
		if marker_is_set stopping && idle_has_stopped; then echo stopped; else echo running; fi' "$1" "${2-}" 2>>log
}

@test "a box stops after its limit and no sooner, and neither a host's sleep nor a command counts as idleness" {
	equals "$(after 40)" running
	equals "$(after 20 'SECONDS=$((time * 1000))')" running
	equals "$(after 80 '((time != 40)) || { sleep 5 & process_record users/1 $!; process_stop users/1; }')" running
	equals "$(after 80 'in_use_record')" running
	rm "$RUN"/users/*
	equals "$(after 70)" stopped
	contains "$(<log)" 'nothing has used the box for 1m'
}

@test "a session, a held lock and an agent that may be working keep a box up, and one that waits or has finished does not" {
	equals "$(after 70 'process_record sessions/1 $$')" running
	equals "$(after 70 '((time)) || lock_box')" running
	local claim
	for claim in 'working open' 'unknown open' 'unknown none'; do
		given_claims 'finished open' "$claim"
		equals "$(after 70)" running
	done
	given_claims 'finished open' 'waiting open' 'ready open' 'failed open' 'unknown silent'
	touch "$RUN/agents/1-7.what"
	mv "$RUN/tunnel/agents.pid" kept
	equals "$(after 70)" running
	mv kept "$RUN/tunnel/agents.pid"
	equals "$(after 70)" stopped
}

@test "a connection to a forwarded port keeps a box up, even one that has just closed, and a listener alone does not" {
	local port
	for port in 18471 18472; do start socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr" EXEC:cat; done
	eventually 5 socat /dev/null TCP:127.0.0.1:18471
	echo '-L 127.0.0.1:18471:localhost:80' >"$RUN/forwards"
	equals "$(after 70)" running
	echo '-L 127.0.0.1:18472:localhost:80' >"$RUN/forwards"
	equals "$(after 70)" stopped
}

@test "it is off for a box and 30m for a workspace unless set, follows a change, and never applies to a task" {
	local data=$HOME/.local/share/aibox/boxes
	touch "$data/default/task"
	equals "$(after 70)" running
	rm "$data/default/task"
	given_box_config default
	equals "$(after 2000)" running

	given_box_config ws-0123abcd
	in_library settings/kinds 'kind_make_workspace "$1" fix default' "$data/ws-0123abcd"
	given_running ws-0123abcd
	touch -d '1 minute ago' .config/aibox{,/boxes/*}
	equals "$(after 1700)" running
	equals "$(after 2000 '((time != 100)) || echo "idle-shutdown: off" >>"$CONFIG_DIR/boxes/default.yaml"')" running
	given_box_config default
	equals "$(after 1810)" stopped
}

@test "the limit is a duration or off" {
	aibox config set idle-shutdown 1h30m
	equals "$(aibox config get idle-shutdown)" 90m
	aibox config set idle-shutdown Never
	equals "$(aibox config get idle-shutdown --json)" '"off"'
	run -1 aibox config set idle-shutdown 30
	contains "$output" "did you mean '30m'"
	run -1 aibox config set idle-shutdown on
	contains "$output" 'neither off nor a duration'
}
