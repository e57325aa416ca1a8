load ../support/common
load ../support/snapshot

setup() {
	given_home
	given_stopped_box
	given_repository app
}

teardown() {
	remove_stopped_box
}

COMMIT='echo agent >a.txt; rm b.txt; mkdir new; echo new >new/file; git add .; git commit -qm agent'

run_states() {
	aibox undo --list --json | jq -r 'map(.state) | join(" ")'
}

@test "undo takes back only the run's changes, and can itself be undone" {
	given_repository other
	mkdir app/sub
	write_disk 1
	run -0 agent_run app/sub "cd ..; $COMMIT; echo host >../other/a.txt"
	contains "$output" "Run 1 (claude) in $SHARE/app"
	contains "$output" 'Files     1 added, 1 modified, 1 deleted, git data'
	contains "$output" 'Undo      aibox undo 1'
	[[ -z $(find "$BOX_DATA/history" -name other) ]]
	write_disk 2
	echo mine >app/mine
	after=$(content)

	run -1 aibox undo
	contains "$output" $'  replace   app/a.txt\n  restore   app/b.txt\n  delete    app/new/\n  delete    app/new/file\n  replace   app/.git/ ('
	aibox undo --yes
	equals "$(git -C app log --format=%s && git -C app status --short)" $'first\n?? mine'
	equals "$(cat other/a.txt)" host
	disk_holds 2
	equals "$(run_states)" 'undone ended'
	run -1 aibox undo --yes
	contains "$output" 'no run left to undo'

	aibox undo 2 --yes
	equals "$(git -C app log --format=%s | xargs)" 'agent first'
	equals "$(content | grep -v index)" "$(grep -v index <<<"$after")"
	equals "$(run_states)" 'ended undone ended'
	store_is_tidy
}

@test "paths that changed since the run are left alone and named" {
	agent_run app 'echo agent | tee a.txt b.txt; mkdir new; touch new/one new/two'
	echo mine | tee app/{a.txt,new/one}
	touch app/b.txt
	run -0 aibox undo --dry-run --json
	equals "$(jq -c '.folders[0].kept | map([.path, .reason])' <<<"$output")" '[["app/a.txt","edited"],["app/new/one","edited"]]'
	run -0 aibox undo --yes
	contains "$output" 'leave     app/a.txt: changed since'
	equals "$(cat app/{a,b}.txt app/new/* | xargs)" 'mine b mine'
}

@test "a commit made after the run keeps its whole history" {
	agent_run app "$COMMIT; mkdir .git/hooks; echo planted >.git/hooks/pre-push"
	git -C app switch -qc mine
	git -C app commit -q --allow-empty -m mine
	run -0 aibox undo --yes
	contains "$output" 'leave     app/.git/'
	git -C app fsck --strict
	equals "$(git -C app log --format=%s | xargs)" 'mine agent first'
	equals "$(cat app/a.txt)" a
	[[ ! -e app/.git/hooks/pre-push ]]
}

@test "a look with git status, or a new tag, does not stand in the way" {
	git -C app update-index --index-version "4"
	agent_run app "$COMMIT"
	touch -d 2020-01-01 app/a.txt
	index=$(cksum app/.git/index)
	git -C app status
	[[ $(cksum app/.git/index) != "$index" ]]
	git -C app tag theirs
	aibox undo --yes
	equals "$(git -C app log --format=%s && git -C app status --short)" first
	git -C app fsck --strict
}

@test "a repository that the run made goes or stays as a whole" {
	agent_run app 'for name in one two; do git init -q $name; git -C $name commit -q --allow-empty -m agent; done'
	git -C app/two commit -q --allow-empty -m mine
	aibox undo --yes
	[[ ! -e app/one ]]
	equals "$(git -C app/two log --format=%s | xargs)" 'mine agent'
	[[ -f app/two/.git/config ]]
}

@test "undo brings back a repository that the run deleted, and steps back through earlier runs" {
	first=$(content app)
	agent_run app 'echo 1 >a.txt'
	agent_run app 'echo 2 >a.txt'
	agent_run app true
	agent_run app 'rm -rf "$PWD"'
	for expected in 2 1 a; do
		aibox undo --yes
		equals "$(cat app/a.txt)" "$expected"
	done
	equals "$(content app)" "$first"
}

@test "undo prefers the current repository's run" {
	given_repository other
	agent_run app 'echo agent >a.txt'
	agent_run other 'echo agent >a.txt'
	(cd app && aibox undo --yes)
	equals "$(cat {app,other}/a.txt | xargs)" 'a agent'
}

@test "a run with no cover asks first, and is never passed off as undoable" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {share-limit: 1M}'
	agent_run app 'echo agent >a.txt; head -c 2M /dev/zero >big'
	run -1 agent_run app 'touch started'
	contains "$output" "$SHARE/app is NOT covered"
	[[ ! -e app/started ]]
	YES=true run -0 agent_run app 'touch started'
	contains "$output" 'Undo      not possible'
	run -1 aibox undo --yes
	contains "$output" 'run 2 started with no checkpoint'

	# The first run began within the limit, and outgrew it.
	aibox undo 1 --yes
	equals "$(cat app/a.txt)" a
	[[ ! -e app/big && -e app/started ]]
	store_is_tidy
}

@test "a live run is neither undone nor pruned, and an interrupted one can be undone" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {keep: 1}'
	given_repository other
	export -f agent_run in_library
	run -137 agent_run app 'echo agent >a.txt; for n in 1 2 3; do agent_run ../other "echo $n >a.txt"; done
		! "$AIBOX_ROOT/aibox" undo 1 --yes; kill -KILL "$(jq -r ".owner / \" \" | .[0]" ~/.local/share/aibox/boxes/default/history/runs/1.json)"'
	contains "$output" 'run 1 is still going'
	equals "$(aibox undo --list --json | jq -c 'map([.id, .state])')" '[[1,"interrupted"],[4,"ended"]]'
	run -0 aibox undo 1 --yes
	contains "$output" 'the end of run 1 was not recorded'
	equals "$(cat app/a.txt)" a
}

@test "bad usage and unknown runs are refused" {
	run -2 aibox undo '1+1'
	contains "$output" 'is not the number of a run'
	run -2 aibox undo 1 --list
	run -1 aibox undo 7
	contains "$output" 'has no run 7'
	run -0 aibox undo --list --json
	equals "$output" '[]'
}
