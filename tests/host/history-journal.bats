#!/usr/bin/env bats
# Whose change is whose: the guest acts through the real daemon, and the host directly.
# shellcheck disable=SC2030,SC2031 # A helper reads the output of its own "run".

load ../support/common
load ../support/share-daemon
load ../support/snapshot

setup() {
	given_home
	mkdir "$HOME/notes"
	SHARE=$HOME/share given_stopped_box 'network: none' 'hide: [.env]' "mounts: [{host: $HOME/notes, writable: true}]"
	SHARE=$HOME/share
	given_repository app
	given_repository lib
	given_served_share
	cd app || return
}

teardown() {
	end_served_share
	remove_stopped_box
}

# kept_as REASON: the paths that an undo of run 1 would leave for it.
kept_as() {
	aibox undo 1 --dry-run --json | jq -r --arg reason "$1" '[.folders[0].kept[] | select(.reason == $reason).path] | join(" ")'
}

# Enough files for a run's checkpoints to be deltas, none of them so new that it has to be compared.
given_large_repository() {
	mkdir -p many/{1..30}
	touch many/{1..30}/{1..100}
	sleep 3
}

checkpoint_of() {
	echo "$BOX_DATA/history/checkpoints/$(jq -r ".$2" "$BOX_DATA/history/runs/$1.json")"
}

@test "undo takes back the guest's changes, leaves the user's, and names what both changed" {
	echo c >c.txt
	run -0 agent_run . 'guest write app/a.txt agent; guest create app/new agent; guest write app/c.txt agent; a_moment
		echo mine >mine; echo user >>b.txt; echo user >>c.txt'
	contains "$output" '1 added, 2 modified'
	lacks "$output" Journal
	run -0 aibox review --run 1
	contains "$output" app/new
	lacks "$output" mine

	run -0 aibox undo --yes
	contains "$output" 'leave     app/c.txt: you changed it too, during the run'
	contains "$output" 'aibox undo 1 --force'
	equals "$(cat a.txt b.txt c.txt mine | xargs)" 'a b user agentuser mine'
	[[ ! -e new ]]
	aibox undo 1 --force --yes
	equals "$(cat b.txt c.txt mine | xargs)" 'b user c mine'
}

@test "a file counts as changed by both in whichever order, and however either saves it" {
	echo old | tee first between deleted moved touched >/dev/null
	agent_run . 'echo user >first; rm deleted; guest write app/between 1; guest write app/moved 1; guest write app/touched 1; a_moment
		echo user >between; mv moved elsewhere; touch touched; a_moment
		guest create app/tmp agent; guest rename app/tmp app/first; guest write app/between 2; guest create app/deleted agent'
	equals "$(kept_as both)" 'app/between app/deleted app/elsewhere app/first app/moved app/touched'
}

@test "a file that the user moved, alone or with its folder, is not deleted for the guest's later edit" {
	mkdir src && echo code >src/main.c
	guest create app/earlier agent
	agent_run . 'mv earlier b.txt; mv src source; a_moment; guest write app/b.txt more; guest write app/source/main.c more'
	equals "$(kept_as both)" 'app/b.txt app/source/main.c'
}

@test "a folder that the guest moved goes back, and what the user put in it stays" {
	mkdir src && echo code >src/main.c && echo sesame >src/.env
	agent_run . 'guest rename app/src app/old; a_moment; echo mine >old/mine'
	aibox undo --yes
	equals "$(cat src/main.c src/.env old/* | xargs)" 'code sesame mine'
}

@test "a folder that the user moved in is not deleted because the guest renamed it" {
	mkdir "$HOME/photos" && echo only >"$HOME/photos/copy"
	agent_run . 'mv ~/photos data; a_moment; guest rename app/data app/assets'
	equals "$(kept_as both)" app/assets/copy
}

@test "a folder that the guest moves aside and makes again is all the guest's" {
	mkdir src && echo code >src/main.c
	agent_run . 'guest write app/src/main.c one; guest rename app/src app/old; guest mkdir app/src; guest create app/src/main.c two'
	aibox undo --yes
	equals "$(cat src/main.c) $(echo *)" 'code a.txt b.txt src'
}

@test "--force brings back a file whose folder the user deleted" {
	mkdir src && echo code >src/main.c && echo other >src/other.c
	agent_run . 'guest write app/src/main.c agent; a_moment; rm -r src'
	aibox undo --force --yes
	equals "$(cat src/*)" code
}

@test "a file that was open before the run, or is written through another name, is still the guest's" {
	guest link app/b.txt lib/other-name
	guest hold app/a.txt
	agent_run . 'guest write held agent; guest write lib/other-name agent'
	aibox undo --yes
	equals "$(cat a.txt b.txt | xargs)" 'a b'
}

@test "a commit that the user made during the run stays, with its index" {
	agent_run . 'guest write app/a.txt agent; guest touch app/.git/index 1; a_moment; echo user >b.txt; git commit -qm mine b.txt'
	aibox undo --yes
	equals "$(git log -1 --format=%s) $(git status --porcelain)" 'mine '
}

@test "an index that the user's editor refreshed goes back with the guest's change" {
	cp .git/index "$HOME/index"
	agent_run . 'guest write app/a.txt agent; guest touch app/.git/index 1; a_moment; git add a.txt'
	aibox undo --yes
	cmp .git/index "$HOME/index"
}

@test "the receipt names what the guest changed in other repositories, skipped folders and mounts" {
	mkdir -p node_modules/left-pad
	run -0 agent_run . 'guest write lib/a.txt agent; guest create app/node_modules/left-pad/1; guest create app/node_modules/2
		guest_answer create mounts/1/note; guest create lib/temporary; guest unlink lib/temporary; guest_tries mkdir lib/b.txt
		echo mine >../lib/mine'
	contains "$output" "Elsewhere $HOME/notes/note, $SHARE/app/node_modules/ (2 paths), $SHARE/lib/a.txt: changed by the box, and undo cannot"
	equals "$(aibox undo --list --json | jq -c '.[0] | [.journal, .elsewhere.count]')" '["complete",3]'
	run -0 agent_run . 'guest write app/a.txt agent'
	lacks "$output" Elsewhere
}

@test "a run with no recorded end is undone without the user's files" {
	in_library 'settings/read history/runs' 'config_load; runs_begin "$1" claude' "$PWD"
	guest write app/a.txt agent
	echo mine >mine
	run -0 aibox undo --yes
	contains "$output" 'every change that the box has made since its start'
	equals "$(cat a.txt mine | xargs)" 'a mine'
}

# counts_as_guests SCRIPT: a run during which that happens to the journal.
counts_as_guests() {
	run -0 agent_run . "guest write app/a.txt agent; echo mine >mine; $1"
	contains "$output" "Journal   incomplete, so every change counts as the box's"
	run -0 aibox undo --yes
	contains "$output" 'has no complete journal'
	[[ ! -e mine && $(<a.txt) == a ]]
}

@test "after a crash of the host, or damage, every change counts as the guest's, and the next start mends the journal" {
	local damage boot
	export JOURNAL=$BOX_DATA/journal
	boot=$(</proc/sys/kernel/random/boot_id)
	for damage in "LC_ALL=C sed -i s/$boot/${boot//[0-9a-f]/0}/ state" 'rm current' 'rm state' 'echo >cut; mv cut state'; do
		counts_as_guests "cd \"\$JOURNAL\"; $damage"
		end_served_share
		given_served_share
	done
	run -0 agent_run . 'echo mine >mine'
	lacks "$output" Journal
}

@test "the journal lasts through a restart, unless it was cut short meanwhile" {
	in_library 'settings/read history/runs' 'config_load; runs_begin "$1" claude' "$PWD"
	guest write app/a.txt agent
	echo mine >mine
	end_served_share
	in_library share/journal journal_end
	given_served_share
	equals "$(aibox undo --dry-run --json | jq -c '[.folders[0].changes[].path]')" '["app/a.txt"]'
	end_served_share
	in_library share/journal journal_end
	truncate -s -8 "$BOX_DATA/journal/current"
	equals "$(aibox undo --dry-run --json | jq -c '[.folders[0].changes[].path]')" '["app/a.txt","app/mine"]'
}

@test "a path too long for the kernel to name makes the journal incomplete" {
	aibox hide remove .env
	end_served_share
	given_served_share
	counts_as_guests 'path=lib; for _ in {1..18}; do path+=/$(printf %0250d 0); guest mkdir "$path"; done'
}

# flood COUNT: moves one file through that many paths, each of nearly 4,000 bytes. New files would use up the daemon's
# descriptors, since the client never lets go of one.
flood() {
	local name
	name=$(printf %0240d 0)
	guest hold "lib$(printf "/$name%.0s" {1..15})" folder
	guest create held/0
	seq "$1" | awk -v OFS='\t' '{ print "rename", "held/" $1 - 1, "held/" $1 }' >"$GUEST/in" &
	[[ $(head -n "$1" "$GUEST/out" | uniq) == ok ]]
}

# bats test_tags=slow
@test "the journal is bounded, and a run that overflows it says so" {
	mkdir -p "../lib$(printf "/$(printf %0240d 0)%.0s" {1..15})"
	export -f flood
	counts_as_guests 'flood 150000'
	(($(du -sm "$BOX_DATA/journal" | cut -f 1) <= 2 * 256 + 2))
	run -0 agent_run . 'echo mine >mine'
	lacks "$output" Journal
}

@test "in a large repository a run stores only its changes, and can be reviewed and undone" {
	given_large_repository
	agent_run . 'guest create app/many/1/1 first'
	echo between >many/2/2
	agent_run . 'guest create app/many/1/1 second; guest create app/many/2/2 second; guest create app/many/3/3 second
		guest rename app/many/4 app/moved; guest unlink app/many/5/5; echo mine >many/6/6'
	[[ ! -e $(checkpoint_of 1 before)/base ]]
	equals "$(cd "$(checkpoint_of 2 before)/tree" && find app/many -type f | sort | xargs)" 'app/many/1/1 app/many/2/2'
	equals "$(find "$(checkpoint_of 2 after)/tree/app/many" -type f | wc -l)" 3
	equals "$(aibox undo --list --json | jq -c '.[1].files | [.added, .modified, .deleted]')" '[100,3,101]'
	contains "$(aibox review --run 2 many/2)" $'-between\n+second'

	aibox undo --yes
	equals "$(cat many/{1/1,2/2,3/3,5/5,6/6,4/100} | xargs)" 'firstbetween mine'
	[[ ! -e moved ]]
	aibox undo 1 --yes
	equals "$(<many/1/1)" ''
}

@test "a delta's base outlives its own run, goes with the last delta, and is replaced when much has changed" {
	local base
	given_large_repository
	aibox config set snapshots.keep 1
	agent_run . 'guest create app/many/1/1 first'
	base=$(checkpoint_of 1 before)
	agent_run . 'guest unlink app/a.txt'
	equals "$(aibox undo --list --json | jq -c 'map(.id)')" '[2]'
	aibox undo 2 --dry-run --json | jq -e '.folders[0].changes[0].path == "app/a.txt" and .folders[0].kept == []'
	touch many/{1..5}/*
	agent_run . 'guest unlink app/b.txt'
	[[ ! -e $(checkpoint_of 3 before)/base && ! -e $base ]]
}

@test "runs on one base do not each count its size, and a damaged base costs only its own runs" {
	given_large_repository
	head -c 3M /dev/urandom >large
	sleep 3
	aibox config set snapshots.runs-limit 2M
	for _ in 1 2 3; do agent_run . 'guest create app/a.txt "$RANDOM$RANDOM"'; done
	equals "$(aibox undo --list --json | jq -c 'map(.id)')" '[1,2,3]'
	truncate -s 100 "$(checkpoint_of 1 before)/manifest"
	run -1 aibox undo 3 --yes
	contains "$output" 'is missing or damaged'
	agent_run . 'guest unlink app/b.txt'
	aibox undo --yes
	equals "$(<b.txt)" b
}

@test "a delta shows the run's commits, and a write through another name" {
	given_large_repository
	agent_run . true
	guest link app/many/7/7 lib/other-name
	agent_run . 'guest write lib/other-name agent'
	aibox undo --yes
	equals "$(<many/7/7)" ''
	rm "$BOX_DATA/journal/state"
	agent_run . 'echo agent >a.txt; git commit -qam "by the agent"'
	[[ -e $(checkpoint_of 4 after)/base ]]
	equals "$(aibox review --run 4 --json | jq -r '.repositories[0].commits[].message')" 'by the agent'
	aibox undo --yes
	equals "$(git log -1 --format=%s) $(<a.txt)" 'first a'
}

# files_are_as_modelled FILTER MODEL: the paths that the filter picks are as the run found them, and the rest as it left them.
files_are_as_modelled() {
	local actual expected listing='to_entries | map(select(.value) | "\(.key) \(.value)") | sort[]'
	actual=$("$AIBOX_ROOT/tests/support/share_random.py" --files | jq -r "$listing")
	expected=$(jq -r ".start as \$start | reduce ($1)[] as \$path (.end; .[\$path] = \$start[\$path]) | $listing" "$2")
	diff <(echo "$expected") <(echo "$actual")
}

# random_runs SEED...: after each, undo must leave what the model says, and with --force likewise.
random_runs() {
	local seed id model=$BATS_TEST_TMPDIR/model random=$AIBOX_ROOT/tests/support/share_random.py
	mkdir -p a/c b
	for seed; do
		agent_run . "$random $seed 60 app $model" 2>/dev/null
		id=$(aibox undo --list --json | jq '.[-1].id')
		aibox undo "$id" --yes --json 2>/dev/null >"$model.plan"
		files_are_as_modelled .guest "$model"
		jq -e --slurpfile model "$model" '[.folders[0].kept[].path[4:]] | sort == $model[0].both' "$model.plan" >/dev/null
		aibox undo "$id" --force --yes 2>/dev/null
		files_are_as_modelled '.guest + .both' "$model"
	done
}

@test "random changes by both sides are undone as a model says" {
	random_runs {1..4}
}

# bats test_tags=slow
@test "the same in a large repository" {
	given_large_repository
	random_runs {11..13}
}

# bats test_tags=slow
@test "the same for many more seeds" {
	random_runs {101..130}
	given_large_repository
	random_runs {201..220}
}
