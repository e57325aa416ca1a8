#!/usr/bin/env bats
# What comes after a task's agent: its check, its diff, its next round, other attempts, and being taken over.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; prompts are scripts for the agent.

load ../support/task

setup_file() {
	given_stand_in_install
	echo 'TASK_KEPT_DISKS=1' >>"$BATS_FILE_TMPDIR/aibox/lib/task/box.sh"
}

setup() { given_project; }
teardown() { remove_project; }

@test "a task is checked, reviewed, continued with its files, fetched twice, and taken over" {
	commit_file .gitignore cache
	run -1 --separate-stderr aibox task --check 'touch litter; echo no two; test -e two' $'# Add one\necho kept >cache; printf "a\\033[2Jb\\n" >one'
	local id=${output##*/} branch
	equals "$(task_fact "$id" '[.state, .guest.check, .host.files, .host.added]')" '["finished",{"status":1,"output":"no two"},1,1]'
	contains "$stderr" 'failed (1), says the guest'
	run -0 aibox tasks diff "$id"
	contains "$output" $'+1 -0         one\n'
	contains "$output" '+a?[2Jb'
	branch=$(aibox tasks fetch "$id")

	run -0 --separate-stderr aibox task continue "$id" $'# Add two\ncat cache >two; echo "$1" >>two'

	equals "$(task_fact "$id" '[.guest.check.status, .host.fetched, .follow_ups]')" '[0,null,1]'
	aibox tasks fetch "$id"
	equals "$(git log --format=%s "main..$branch")" $'# Add two\n# Add one'
	equals "$(git show "$branch:two")" $'kept\n--continue'

	aibox workspace create "$id"
	echo by-hand >"$HOME/.local/share/aibox/boxes/ws-$id/home/clone/three"
	commit_file tracked second
	aibox workspace sync "task-$id"
	equals "$(aibox workspace fetch "task-$id")" "$branch"
	equals "$(git ls-tree --name-only "$branch" | xargs) $(git show "$branch:tracked")" '.gitignore one three tracked two second'
	run -1 aibox tasks continue "$id" again
	contains "$output" "aibox run -w task-$id"
	aibox tasks clean "$id"
	equals "$(aibox workspace list --json | jq -r '.[].name')" "task-$id"
}

@test "attempts take turns with the models, share an account and end with a table, and older tasks lose their disks" {
	local older ids
	older=$(aibox task true)
	run -0 --separate-stderr aibox task --attempts 2 --model good --model bad --max-tokens 1M --check 'grep -q good made' \
		'echo "$2" >made; [ "$2" = good ] || echo x >.envrc'
	ids=("${lines[@]##*/}")

	equals "$(grep -E "^${ids[0]}  claude" <<<"$stderr" | xargs | cut -d ' ' -f 2-10)" 'claude good finished passed 1 file, +1 -0 0'
	equals "$(grep -E "^${ids[1]}  claude" <<<"$stderr" | xargs | cut -d ' ' -f 2-11)" 'claude bad finished failed (1) 2 files, +2 -0 1'
	equals "$(aibox tasks compare "${ids[1]}" --json | jq -r 'map(.id) | join(" ")')" "${ids[*]}"
	contains "$(<"$HOME/.local/share/aibox/boxes/task-${ids[1]}/account")" " default ${ids[0]}.${ids[1]} "
	equals "$(disks_left | wc -l)" 2
	run -1 aibox tasks continue "$older" again
	contains "$output" 'no longer has its disk'
}

@test "the agent and its check have random addresses, though the steps around them have none" {
	aibox task --check 'grep -qx 00000000 /proc/self/personality' 'grep -qx 00000000 /proc/self/personality'
}
