#!/usr/bin/env bats
# Warnings in the console's API: with each answer and each job, and in the terminal if nobody read them.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/common
load ../support/snapshot
load ../support/web

setup() {
	given_home
	given_stopped_box 'network: none'
}

teardown() {
	remove_console
	remove_stopped_box
}

@test "an answer keeps its shape, and a client that asks gets it with its warnings" {
	local wrapped=(-H 'Accept: application/vnd.aibox+json')
	given_console --no-open
	api status "${wrapped[@]}"
	equals "$(jq -c '[.answer.state, .warnings]' <<<"$BODY")" '["stopped",[]]'
	mkdir -p "$BOX_DATA/history/snapshots"
	echo '{' >"$BOX_DATA/history/snapshots/torn.json"

	api snapshot/list
	equals "$(jq -c . <<<"$BODY")" '[]'
	api snapshot/list "${wrapped[@]}"

	equals "$(jq -c .answer <<<"$BODY")" '[]'
	contains "$(jq -r '.warnings[0]' <<<"$BODY")" 'snapshot torn is left out'
	equals "$(jq -r '"aibox: warning: " + .warnings[]' <<<"$BODY")" "$(aibox -b default snapshot list --json 2>&1 >/dev/null)"
}

@test "a job has its warnings, and the terminal gets those that nobody dismissed" {
	given_console --no-open
	api net/allow -d '{"rule":"example.org","title":"Let it in"}'
	eventually 60 job_is 1 'done'
	equals "$(jq -r '.warnings[0] | split("\n")[0]' <<<"$BODY")" 'network is set to none, so no rule has any effect'
	api snapshot/create -d '{"name":"not seen"}'
	api snapshot/create -d '{"name":"was seen"}'
	eventually 60 job_is 2 failed
	eventually 60 job_is 3 failed

	api job/dismiss -d '{"id":"3"}'

	api jobs
	equals "$(jq -c 'map([.fields.title, .dismissed, (.warnings | length)])' <<<"$BODY")" '[["Let it in",false,1],[null,false,0],[null,true,0]]'
	remove_console
	contains "$(<"$WEB_LOG")" 'no rule has any effect'
	contains "$(<"$WEB_LOG")" "'not seen' is not a snapshot name"
	lacks "$(<"$WEB_LOG")" 'was seen'
}

@test "a warning outlasts a flood of output, and a flood of warnings is bounded" {
	local copy=$BATS_TEST_TMPDIR/copy
	mkdir -p "$copy"
	cp -R "$AIBOX_ROOT"/{aibox,lib,services,web} "$copy/"
	ln -s "$AIBOX_ROOT/build" "$copy/build"
	cat >"$copy/lib/cmd/start.sh" <<-'END'
		use base/progress
		cmd_start() {
			warn $'first\nits second line' 'a detail'
			note 'no part of it, aibox: warning: nor one itself'
			echo 'aibox-sandbox: warning: of a helper' >&2
			head -c 5M /dev/zero | tr '\0' x && echo
			wait_until 60 grep -q 'was dropped' "$AIBOX_JOB/output"
			for number in 1 {1..150}; do warn "number $number"; done
		}
	END
	AIBOX_ROOT=$copy given_console --no-open

	api start -d '{}'

	eventually 60 job_is 1 'done'
	equals "$(jq -c '.warnings | [.[:4], length, last]' <<<"$BODY")" \
		'[["first\n  its second line\n  a detail","of a helper","number 1","number 2"],101,"there were more warnings than the console keeps"]'
}

@test "a command's own JSON has its warnings when asked, and else keeps its shape" {
	equals "$(aibox status --json=with-warnings | jq -c '[.answer.state, .warnings]')" '["stopped",[]]'
	mkdir -p "$BOX_DATA/history/snapshots"
	echo '{' >"$BOX_DATA/history/snapshots/torn.json"

	run -0 --separate-stderr aibox snapshot list --json=with-warnings
	equals "$(jq -c .answer <<<"$output")" '[]'
	contains "$stderr" 'snapshot torn is left out'
	equals "$(jq -r '"aibox: warning: " + .warnings[]' <<<"$output")" "$stderr"
	equals "$(aibox snapshot list --json 2>/dev/null)" '[]'
	run -0 script -qec "$AIBOX_ROOT/aibox snapshot list --json=with-warnings >answer" /dev/null
	equals "$(jq '.warnings | length' answer)" 1

	run -1 --separate-stderr aibox snapshot diff none --json=with-warnings
	equals "$(jq -c .answer <<<"$output")" null
	run -2 aibox net log --follow --json=with-warnings
	contains "$output" 'does not go with --follow'
}
