#!/usr/bin/env bats
# Tasks on another machine, over a real sshd, with stand-ins for their VMs.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts are scripts.

load ../support/machine
load ../support/namespace
load ../support/web

setup_file() { given_stand_in_install; }

setup() {
	given_project
	given_far_machine
}

teardown() {
	remove_console
	remove_far_machine
	end_started
	remove_project
}

@test "a task runs there with no key of ours, and is reviewed and fetched here" {
	local before id
	in_library keys/store 'secret_save anthropic key sk-stays-at-home'
	git remote add origin https://ada:sk-stays-at-home@example.org/app
	aibox config add env TOKEN=sk-stays-at-home
	before=$(repository_state)

	run -0 --separate-stderr aibox task --on far --check 'test -s new' "echo \"\$HOME\" >new; echo x >.envrc; ! grep -rq sk-stays-at''-home $FAR_JOBS/*/{job.json,clone,given}"
	id=${output##*/}

	contains "$stderr" 'claude is working.'
	equals "$(task_fact "$id" '[.state, .on, .payer, .host.files, .host.risky[0].path, .guest.check.status]')" '["finished","far","key",2,".envrc",0]'
	contains "$(aibox tasks diff "$id")" "+$FAR/.local/share/aibox/boxes/job-$id/home"
	contains "$(aibox tasks list)" 'default on far'
	equals "$(aibox ps --json | jq -c '.[] | [.name, .on, .state]')" "[\"$id\",\"far\",\"finished\"]"
	equals "$(repository_state)" "$before"
	equals "$(aibox tasks fetch "$id" 2>/dev/null)" "aibox/task-$id"
	equals "$(find "$FAR_JOBS" "$FAR"/.{config,local/share}/aibox/boxes -mindepth 1 -maxdepth 1 ! -name 'default*')" ''
	run -1 aibox tasks continue "$id" 'echo more'
	contains "$output" "aibox task --on far --from aibox/task-$id"
}

@test "the machine's settings bound the job's, and it gets no mount, host port or private network" {
	mkdir ~/data "$FAR/data"
	echo 'echo set up' >~/set-up.sh
	given_box_config default "share: $HOME/share" 'memory: 2G' "mounts: [$HOME/data]" "setup: [$HOME/set-up.sh]" 'packages: [tree]' \
		'allow: [a.example.org, other.example.com, "localhost:5432", "10.9.0.5:80"]' 'allow-private: [wiki.company.example]'
	printf '%s\n' "mounts: [$FAR/data]" 'env: [SECRET=far]' 'allow: ["*.example.org", "127.0.0.1:5432", "10.9.0.5:80", "preset:apt"]' \
		'allow-private: [wiki.company.example]' 'providers.anthropic.daily-tokens: 7M' >"$FAR/.config/aibox/config.yaml"

	run -0 --separate-stderr aibox task --on far "$(print_settings_prompt)"

	contains "$stderr" 'the rule other.example.com'
	contains "$stderr" 'some of its memory, of which it gives 512M'
	equals "$(git show "$(aibox tasks fetch "$output" 2>/dev/null):settings" | jq -c '[.allow, ."allow-private", .mounts, .env, .share, .memory, .packages,
		(.setup | map(. / "/" | last)), .claude.skills, .providers.anthropic."daily-tokens"]')" \
		'[["preset:apt","a.example.org"],[],[],[],"none",536870912,["tree"],["set-up.sh"],false,7000000]'

	on_far given_box_config jobs 'network: open' 'memory: 512M'
	run -0 --separate-stderr aibox task --on far "$(print_settings_prompt)"
	equals "$(git show "$(aibox tasks fetch "$output" 2>/dev/null):settings" | jq -c '[.network, .allow]')" \
		'["allowlist",["preset:apt","preset:npm","a.example.org","other.example.com"]]'
}

# refused WORDS [OPTION...]: and nothing is left, here or there.
refused() {
	run -1 aibox task --on far "${@:2}" "echo ran >>$HOME/runs"
	contains "$output" "$1"
	equals "$(find "$TASKS" -mindepth 1)" ''
	[[ ! -e $FAR_JOBS && ! -e ~/runs ]]
}

@test "what the machine lacks is said before anything starts" {
	refused 'lacks the harness codex' --harness codex
	rm -r "$FAR/.local/share/aibox/keys"
	refused 'aibox key set anthropic'
	rm -r "$FAR/.local/share/aibox/images"
	refused 'no base image'
	rm "$FAR/.local/bin/aibox"
	refused 'far has no aibox'
	mkdir "$FAR/old"
	cp -R "$AIBOX_ROOT"/{aibox,lib} "$FAR/old/" && rm "$FAR/old/lib/cmd/job.sh" && ln -s "$FAR/old/aibox" "$FAR/.local/bin/"
	refused 'too old to read the job'
	far_disconnect
	refused 'Cannot reach far'
	refused 'needs a port of the host' --model ollama/small
	run -2 aibox task --on -oProxyCommand=x 'echo no'
	run -1 on_far aibox job check <<<'{"version": 2}'
	contains "$output" 'too old to read the job'
}

@test "a task goes on while the connection is lost and the computer is off, and a cancel waits for the machine" {
	local ends cancelled
	ends=$(aibox task --on far --detach "echo ran >>$HOME/runs; until [ -e $HOME/go ]; do sleep 0.1; done; echo x >new")
	eventually 30 task_is "$ends" running
	kill "$(watcher_pid)"
	far_disconnect
	run -0 aibox tasks list
	contains "$output" 'shown as they were last known'
	contains "$output" running
	touch ~/go
	far_connect
	eventually 30 task_is "$ends" finished
	equals "$(<~/runs)" ran
	equals "$(grep -c 'claude is working' "$ends/progress.log")" 1

	cancelled=$(aibox task --on far --detach "echo partial >partial; touch $HOME/begun; sleep 60")
	eventually 30 test -e ~/begun
	run -1 aibox run -w "${cancelled##*/}" --yes
	contains "$output" 'cannot be taken over'
	far_disconnect
	run -1 aibox tasks cancel "$cancelled"
	contains "$output" 'stopped as soon as that answers'
	far_connect
	eventually 30 task_is "$cancelled" cancelled
	equals "$(task_fact "$cancelled" .host.files)" 1
}

# given_forged SCRIPT: sets ID. The script changes an ended task's folder on the machine, before home has heard of its end.
given_forged() {
	ID=$(aibox task --on far --detach "until [ -e $HOME/go ]; do sleep 0.1; done; echo x >new") ID=${ID##*/}
	kill "$(watcher_pid)"
	touch ~/go
	eventually 30 grep -rqs --include=result.json '"finished"' "$FAR_JOBS"
	(cd "$FAR_JOBS"/*/"$ID" && bash -ec "$1")
	rm ~/go
	aibox tasks show "$ID" --follow >/dev/null
}

@test "the machine's result is checked here, and its record is taken only in its shape" {
	given_forged 'jq ". + {repository: \"/etc\", branch: \"main\"} | .host += {risky: 7, files: 99, tokens: \"x\", network: {blocked: [{command: \"rm\"}]}}" result.json >new; mv new result.json
		printf "\e[2Jaibox: warning: forged\naibox-x: warning: forged\n" >>progress.log'
	equals "$(task_fact "$ID" '[.state, .repository, .branch, .host.files, .host.risky, .host.tokens, .host.network.blocked[0].command]')" \
		"$(jq -nc --arg project "$PROJECT" --arg id "$ID" '["finished", $project, "aibox/task-" + $id, 1, [], null, null]')"
	equals "$(tail -n 2 "$TASKS/$ID/progress.log")" $'?[2Jaibox: warning: forged\nthere-x: warning: forged'

	given_forged 'sed -i "s|refs/heads/aibox/task-.*|refs/heads/main|" result.bundle'
	equals "$(task_fact "$ID" '[.state, .host.work]')" '["failed","refused"]'
	contains "$(task_fact "$ID" .host.error)" 'it holds a ref other than'
	run -1 aibox tasks fetch "$ID"
	equals "$(git branch --list "*$ID")" ''
	aibox tasks clean "$ID" --yes
	equals "$(ls "$FAR_JOBS")" ''
}

# bats test_tags=slow
@test "an answer that lacks its record or its commits leaves the machine's copy, and fetch asks again" {
	local names folder
	for names in result.bundle 'result.json result.bundle'; do
		given_forged "mkdir kept; mv $names kept; touch $names"
		equals "$(task_fact "$ID" '[.state, .host.work]')" '["failed","refused"]'
		folder=$(echo "$FAR_JOBS"/*/"$ID")
		mv "$folder"/kept/* "$folder"
		aibox tasks fetch "$ID"
		equals "$(git show "aibox/task-$ID:new")" x
	done
}

# bats test_tags=slow
@test "a refused login is not tried again and again, and a task whose machine is gone can be given up" {
	local task tries
	task=$(aibox task --on far --detach 'sleep 60')
	mv ~/.ssh/key.pub ~/.ssh/revoked
	far_disconnect
	far_listen
	eventually 30 grep -rqs --include=fault 'Permission denied' ~/.local/share/aibox/sent
	tries=$(grep -c 'authenticating user' "$FAR/sshd.log")
	for _ in 1 2 3; do contains "$(aibox tasks list 2>&1)" 'to log in again'; done
	equals "$(grep -c 'authenticating user' "$FAR/sshd.log")" "$tries"
	mv ~/.ssh/revoked ~/.ssh/key.pub
	run -0 script -qec "$AIBOX_ROOT/aibox tasks list" /dev/null
	contains "$output" 'Logging in to far'
	lacks "$output" 'last known'

	far_disconnect
	eventually 30 compgen -G "$HOME/.local/share/aibox/sent/*/fault"
	run -1 aibox tasks clean "$task"
	aibox tasks clean "$task" --yes
	equals "$(aibox tasks list --json)" '[]'
	eventually 70 rmdir ~/.local/share/aibox/sent
}

# bats test_tags=slow
@test "a job that home was told is missing does not run when it arrives late, and a stop there is an interruption" {
	local task job
	task=$(aibox task --on far --detach "echo partial >partial; echo ran >>$HOME/runs; sleep 60")
	eventually 30 test -e ~/runs
	job=$(echo "$FAR_JOBS"/*)
	tar -c -f ~/job.tar -C "$job" --exclude={.work,result.json,runner.pid,progress.log} .
	kill "$(cut -d ' ' -f 1 "$job/runner.pid")"
	eventually 30 task_is "$task" interrupted
	equals "$(task_fact "$task" .host.files)" 1

	equals "$(on_far aibox job watch 0000000a <<<"${task##*/} 0 0" | xargs)" "ended ${task##*/}"
	on_far aibox job take 0000000a <~/job.tar
	[[ ! -e $FAR_JOBS/0000000a ]]
	on_far aibox job take 0000000b <~/job.tar
	ran_twice() { (($(wc -l <~/runs) == 2)); }
	eventually 30 ran_twice
}

# bats test_tags=slow
@test "a machine that dies gives 'interrupted', runs nothing twice, and fetch salvages the work there" {
	local id record job
	id=$(aibox task --on far --detach "echo ran >>$HOME/runs; echo partial >partial; sleep 60") id=${id##*/}
	eventually 30 test -e ~/runs
	eventually 30 task_is "$id" running
	job=$(echo "$FAR_JOBS"/*)
	for record in "$job"/{runner,"$id"/.work/{runner,worker}}.pid "$FAR_RUNTIME"/aibox/*/qemu.pid; do kill -KILL "$(cut -d ' ' -f 1 "$record")"; done

	eventually 30 task_is "$id" interrupted
	on_far aibox job run "$job"
	contains "$(aibox tasks clean 2>&1)" 'is kept'
	aibox tasks fetch "$id"

	equals "$(git show "aibox/task-$id:partial") $(<~/runs) $(task_fact "$id" .state)" 'partial ran interrupted'
	equals "$(ls "$FAR_JOBS")" ''
}

# bats test_tags=slow
@test "history, uncommitted work and large files go there and come back" {
	git lfs install --local >/dev/null && git lfs track '*.bin' >/dev/null && git add .gitattributes
	commit_file data.bin large
	git tag v1
	echo dirty >tracked
	on_far git lfs install --skip-repo >/dev/null
	run -0 --separate-stderr aibox task --on far --history --dirty 'git describe --tags >tag; git rev-list --count HEAD >count; cat data.bin data.bin >more.bin'
	run -0 --separate-stderr aibox tasks fetch "$output"
	equals "$(git show "$output":{tag,count,tracked} | xargs)" 'v1 2 dirty'
	equals "$(git show "$output:more.bin" | git lfs smudge | xargs)" 'large large'
}

# bats test_tags=slow
@test "a batch of 50 runs each line once, and one that is cancelled starts no more" {
	local batch
	seq 50 | sed "s|.*|echo & >>$HOME/runs; echo & >number|" >~/batch
	run -0 --separate-stderr aibox task --on far --batch ~/batch
	equals "$(sort -n ~/runs)" "$(seq 50)"
	equals "$(aibox tasks list --json | jq -c 'map([.state, .host.files]) | [length, unique]')" '[50,[["finished",1]]]'
	equals "$(git show "$(aibox tasks fetch "${lines[16]}" 2>/dev/null):number")" 17

	run -0 --separate-stderr aibox task --on far --detach --batch ~/batch 'sleep 60'
	batch=$(task_fact "${lines[0]}" .batch)
	aibox tasks cancel "$batch"
	equals "$(aibox tasks compare "$batch" --json | jq -c 'map(.state) | [length, unique]') $(wc -l <~/runs)" '[50,["cancelled"]] 50'
}

@test "a batch here has a task for each line and attempt, after the common words" {
	printf 'echo one >>out\r\n\r\n  \r\necho two >>out; false' >~/batch
	run -1 --separate-stderr aibox task --batch ~/batch --attempts 2 'echo common >out'
	equals "$(aibox tasks compare "$(task_fact "${lines[0]}" .batch)" --json | jq -c 'map([.title, .state]), (map(.group) | unique | length)')" \
		'[["echo one >>out","finished"],["echo one >>out","finished"],["echo two >>out; false","failed"],["echo two >>out; false","failed"]]'$'\n2'
	equals "$(git show "$(aibox tasks fetch "${lines[1]}" 2>/dev/null):out" | xargs)" 'common one'
	run -1 aibox task --batch - < <(seq 101)
	contains "$output" 'comes to 101 tasks'
	equals "$(aibox tasks list --json | jq length)" 4
}

# bats test_tags=slow
@test "the console starts, follows, stops, shows and fetches a task on another machine" {
	export SSH_AUTH_SOCK=$XDG_RUNTIME_DIR/agent
	start ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null
	eventually 10 ssh-add -q ~/.ssh/key
	rm ~/.ssh/key
	given_console --no-open
	PROJECT=$PROJECT in_browser console-agents away
	equals "$(git branch --list 'aibox/task-*' | wc -l)" 1
}
