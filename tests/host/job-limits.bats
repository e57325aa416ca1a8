#!/usr/bin/env bats
# A machine that says too much or nothing, with the limits made small, and a second computer with the user's home.
# shellcheck disable=SC2016 # Prompts and answers are scripts.

load ../support/machine

setup_file() {
	given_stand_in_install
	echo 'FOLLOW_SILENT_READS=20' >>"$BATS_FILE_TMPDIR/aibox/lib/job/follow.sh"
	echo 'JOB_QUIET_SECONDS=1' >>"$BATS_FILE_TMPDIR/aibox/lib/job/report.sh"
	echo 'TASK_PROGRESS_BYTES=20480' >>"$BATS_FILE_TMPDIR/aibox/lib/task/transcript.sh"
}

setup() {
	given_project
	given_far_machine
	rm "$FAR/.local/bin/aibox"
	printf '%s\n' '#!/bin/bash' '[[ ! -e ~/answer-$2 ]] || source ~/"answer-$2"' "exec ${AIBOX_ROOT@Q}/aibox \"\$@\"" >"$FAR/.local/bin/aibox"
	chmod +x "$FAR/.local/bin/aibox"
}

teardown() {
	remove_far_machine
	remove_project
}

# far_answers ACTION SCRIPT: the script runs on the machine before each "aibox job ACTION".
far_answers() {
	printf '%s\n' "$2" >"$FAR/answer-$1"
}

# The ssh clients at home that ask the machine for news.
watch_clients() {
	pgrep -fc -- "^/usr/bin/ssh -F $HOME/.ssh/config .* job watch " || true
}

@test "a part of a result that is over its limit is refused unread, and one that breaks off is asked for again" {
	local task sizes refused='["failed","refused","the result was refused: far did not send it in the agreed form"]'
	far_answers result "printf '%s\n' $(((4 << 20) + 1)); exit"
	run -1 --separate-stderr aibox task --on far 'echo x >new'
	task=$output
	equals "$(task_fact "$task" '[.state, .host.work, .host.error]')" "$refused"
	for sizes in '0 100002' "0 0 $(((21 << 20) + 1))" "0 0 0 $(((2 << 30) + 1))" -1 1e3 010; do
		far_answers result "printf '%s\n' $sizes; exit"
		run -1 aibox tasks fetch "$task"
		equals "$(task_fact "$task" '[.state, .host.work, .host.error]')" "$refused"
	done

	far_answers result "printf '%s\n' 0 0 0 $((2 << 30)) cut; mv ~/answer-result ~/broke-off; exit"
	equals "$(git show "$(aibox tasks fetch "$task" 2>/dev/null):new")" x
	[[ -e $FAR/broke-off ]]
}

@test "a flood of progress is cut at its limit, and the result still comes home" {
	far_answers watch 'rows=$(cat); exec <<<"$rows"; yes "says ${rows%% *} $(printf "%0999d" 0)" | head -n 200'
	run -0 --separate-stderr aibox task --on far 'echo x >new'
	equals "$(grep -c '^0\{999\}$' "$output/progress.log")" 20
	equals "$(task_fact "$output" '[.state, .host.files]')" '["finished",1]'
}

# given_silent_machine: sets TASK. The machine's answer waits for the file "wake".
given_silent_machine() {
	far_answers watch 'echo asked >>~/watches; for _ in {1..600}; do [[ -e ~/host_key && ! -e ~/wake ]] || break; sleep 0.2; done'
	TASK=$(aibox task --on far --detach 'echo x >new')
	eventually 30 grep -rqs --include=fault 'the machine has stopped answering' ~/.local/share/aibox/sent
}

@test "a machine that falls silent is not asked again and again, and is heard once it speaks" {
	given_silent_machine
	# Twice the limit of silence.
	sleep 8
	equals "$(watch_clients)" 1
	touch "$FAR/wake"
	eventually 30 grep -q '"finished"' "$TASK/result.json"
	equals "$(<"$FAR/watches")" asked
}

@test "a command that reads the tasks asks a silent machine anew" {
	given_silent_machine
	rm "$FAR/answer-watch"
	eventually 30 task_is "$TASK" finished
	equals "$(watch_clients)" 0
	touch "$FAR/wake"
}

# on_other_login_node COMMAND...: it has the same home, and sees none of this computer's processes.
on_other_login_node() {
	XDG_RUNTIME_DIR=$BATS_TEST_TMPDIR/other unshare --map-current-user --pid --fork --mount-proc "$@"
}

@test "another computer with the same home starts no second watcher, and can cancel the task" {
	local task watcher
	mkdir -m 700 "$BATS_TEST_TMPDIR/other"
	task=$(aibox task --on far --detach "echo partial >partial; touch $HOME/begun; sleep 60")
	eventually 30 test -e ~/begun
	eventually 30 task_is "$task" running
	watcher=$(watcher_pid)
	equals "$(watch_clients)" 1
	equals "$(on_other_login_node "$AIBOX_ROOT/aibox" tasks list --json 2>&1 | jq -r '.[].state')" running
	equals "$(watcher_pid)" "$watcher"
	on_other_login_node "$AIBOX_ROOT/aibox" tasks cancel "$task"
	equals "$(task_fact "$task" '[.state, .host.files]')" '["cancelled",1]'
}
