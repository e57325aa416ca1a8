#!/usr/bin/env bats
# A task's life, with a stand-in for its VM.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts are scripts for the agent.

load ../support/task

setup_file() { given_stand_in_install; }
setup() { given_project; }
teardown() { remove_project; }

WORKING='echo partial >partial; echo "{\"type\":\"text\",\"part\":{\"text\":\"under way\"}}"; sleep 60'

is_under_way() {
	grep -qs 'under way' "$1/progress.log"
}

@test "a task sees one commit and changes nothing, and fetch makes one branch and names the risky files" {
	commit_file tracked second
	echo private >uncommitted
	local before
	before=$(repository_state)

	run -0 --separate-stderr aibox task --from HEAD~ --model 'a b' --max-turns=7 -f - <<-'END'
		ls >seen; cat tracked >>seen; echo "$1 $2 $3 $4" >>seen; echo all done >"$6"
		echo x >.envrc; git add -A; git commit -qm look; git rm -q .envrc; ln -s /etc/passwd innocent
		printf '%s\n' 'not JSON' '{"type":"assistant","message":{"content":[{"type":"text","text":"a\u001b[2Jb"}]}}'
	END
	local folder=$output id=${output##*/}

	contains "$stderr" '?? uncommitted'
	contains "$stderr" '  | a?[2Jb'
	equals "$(repository_state)" "$before"
	equals "$(cd "$folder" && echo *)" 'network.log progress.log prompt.txt result.bundle result.json transcript.jsonl'
	equals "$(task_fact "$id" '[.state, .host.commits, .host.files, .guest.answer]')" '["finished",2,2,"all done"]'
	equals "$(boxes_left)" ''
	run -0 aibox tasks clean
	contains "$output" "Task $id is kept"

	run -0 --separate-stderr aibox tasks fetch "$id"

	equals "$(git for-each-ref --format='%(refname:short)')" "$output"$'\nmain'
	equals "$(git show "aibox/task-$id:seen")" $'seen\ntracked\nfirst\n--model a b --max-turns 7'
	equals "$(git rev-parse "$output~2")" "$(git rev-parse HEAD~)"
	contains "$stderr" '  .envrc ('
	contains "$stderr" '  innocent (link)'
	contains "$(aibox tasks list)" '2 commits, 2 files, fetched'
	git fsck --strict

	git branch -D "aibox/task-$id"
	contains "$(aibox tasks show "$id")" "aibox tasks fetch $id"
	mv .git .away
	equals "$(task_fact "$id" .host.fetched_in)" unknown
	mv .away .git
	aibox tasks fetch "$id"
	# As after a squash merge, whose branch the user deletes.
	git branch -D "aibox/task-$id"
	aibox tasks clean
	equals "$(aibox tasks list --json)" '[]'
	equals "$(disks_left)" ''
}

@test "a failed agent, one out of turns, a wrecked clone and a failed boot each give status 1 and their cause" {
	run -1 --separate-stderr aibox task 'echo no credit >&2; exit 1'
	contains "$stderr" 'no credit'
	task_is "$output" failed
	run -1 aibox tasks fetch "$output"
	contains "$output" 'changed nothing'

	run -1 --separate-stderr aibox task 'echo x >amended; git add .; git commit -q --amend -m other; exit 3'
	equals "$(task_fact "$output" '[.state, .host.commits]')" '["out-of-turns",1]'

	run -1 --separate-stderr aibox task 'rm -r .git'
	equals "$(task_fact "$output" '[.state, .host.work, (.guest.error | test("not a git repository"))]')" '["failed","disk",true]'
	aibox tasks clean "$output" --yes

	touch "$HOME/no-boot"
	run -1 --separate-stderr aibox task true
	contains "$(task_fact "$output" .host.error)" 'did not start: the VM ended'
	equals "$(boxes_left)" ''
}

@test "a task that never ends is stopped at its time, with its work so far" {
	run -1 --separate-stderr aibox task --timeout 2s "$WORKING"

	equals "$(task_fact "$output" '[.state, .host.stopped_by, .host.files, .guest.status]')" '["timed-out","timeout",1,null]'
}

@test "a task that floods its transcript is stopped at the limit" {
	run -1 --separate-stderr aibox task 'head -c 1M /dev/zero; sleep 60'

	equals "$(task_fact "$output" '[.state, .host.stopped_by]')" '["failed","transcript-limit"]'
	equals "$(stat -c %s "$output/transcript.jsonl")" 100000
}

@test "a task ends with its command, even a killed one" {
	"$AIBOX_ROOT/aibox" task "$WORKING" >"$HOME/folder" 3>&- &
	eventually 30 test -s "$HOME/folder"
	local folder
	folder=$(<"$HOME/folder")
	eventually 30 is_under_way "$folder"

	kill -KILL $!
	aibox tasks show "$folder" --follow

	equals "$(task_fact "$folder" '[.state, .host.stopped_by, .host.work]')" '["interrupted","command-ended","bundle"]'
	equals "$(boxes_left)" ''
}

@test "the disk of a task whose worker was killed is kept until fetch has salvaged it" {
	local folder
	folder=$(aibox task --detach "$WORKING" 3>&-)
	eventually 30 is_under_way "$folder"

	kill -KILL "$(task_pid "$folder" worker)"
	aibox tasks show "$folder" --follow
	aibox tasks clean

	equals "$(task_fact "$folder" '[.state, .host.work]')" '["interrupted","disk"]'
	run -1 aibox -b "task-${folder##*/}" status --check
	run -1 aibox tasks clean "$folder"
	contains "$output" 'nothing was changed'

	run -0 --separate-stderr aibox tasks fetch "$folder"

	equals "$(git show "$output:partial")" partial
	equals "$(boxes_left)" ''
}

@test "tasks queue while memory is short, follow their project's rules, and can be cancelled at any point" {
	local first second third
	given_box_config default "share: $HOME/share" 'memory: 8T'
	first=$(aibox task --detach "$WORKING" 3>&-)
	eventually 30 is_under_way "$first"
	second=$(aibox task --detach true 3>&-)
	third=$(aibox task --detach true 3>&-)
	eventually 30 grep -q 'Waiting until other tasks' "$second/progress.log" "$third/progress.log"
	contains "$(<"$second/progress.log")" "it needs 8.0T of memory"
	echo 'allow: [late.example.org]' >>"$HOME/.config/aibox/boxes/default.yaml"
	eventually 30 grep -q late.example.org "$HOME/.config/aibox/boxes/task-${first##*/}.yaml"
	equals "$(aibox box list --json | jq -r '.[].name')" default
	run -1 aibox tasks fetch "$first"
	contains "$output" 'has not ended'

	aibox tasks cancel "$third"
	task_is "$second" queued
	aibox tasks cancel "$first"
	aibox tasks show "$second" --follow

	equals "$(task_fact "$first" '[.state, .host.files]')" '["cancelled",1]'
	equals "$(task_fact "$third" '[.state, .host.started]')" '["cancelled",null]'
	task_is "$second" finished
}

@test "a task's box gets no writable folder, service or other door, whatever the global settings say" {
	mkdir "$HOME"/{notes,data,all}
	printf '%s\n' "share: $HOME/all" "mounts: [$HOME/data, {host: $HOME/notes, writable: true}]" 'services: {tool: {port: 8080}}' \
		'harnesses: [claude, opencode]' 'git: [{remote: example.org/ada/app}]' >"$HOME/.config/aibox/config.yaml"
	given_box_config task-0
	local facts='config_load; mounts_load; services_load; echo "${MOUNT_HOSTS[*]##*/}/${SERVICES[*]}/$(doors_forwards | cut -d " " -f 1 | xargs)"'
	contains "$(AIBOX_BOX=task-0 in_library 'share/mounts box/doors ports/services' "$facts")" 'all data notes/opencode tool/3129'

	AIBOX_BOX=task-0 in_library '' 'write_file "$BOX_DATA/task" true'

	equals "$(AIBOX_BOX=task-0 in_library 'share/mounts box/doors ports/services' "$facts")" 'data//3129 3128'
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
	run "-$1" aibox task "${@:3}"
	contains "$output" "$2"
}

@test "bad input is refused with its cause, and leaves nothing" {
	refused 2 'needs a prompt'
	refused 2 'the prompt is empty' ' '
	refused 2 "--timeout takes a time such as 90s or 2h, not 'soon'" --timeout soon x
	refused 2 "--max-tokens takes a number" --max-tokens 'a[$(id)]' x
	refused 2 '--max-turns takes a number above 0' --max-turns 0 x
	refused 2 "did you mean 'claude'" --harness claud x
	refused 2 '--attempts takes a number from 1 to 32' --attempts 33 x
	refused 2 'too few for that many' --attempts 1 --model a --model b x
	refused 2 'does not go with --from' --dirty --from HEAD x
	refused 1 'aibox key set openai' --attempts 2 --harness claude --harness codex x
	refused 1 'longer than 1 MiB' -f /dev/zero
	refused 1 'is not in a git repository' -C / x
	refused 1 "'--all' is not a commit in it" --from --all x
	refused 1 'aibox key set openai' --harness codex x
	refused 1 '--max-tokens needs an API key' --model ollama/x --max-tokens 2M x
	git init -q empty
	refused 1 'it has no commit yet' -C empty x
	run -2 aibox tasks show ../x

	equals "$(ls -A "$TASKS")" ''
	equals "$(disks_left)" ''
}
