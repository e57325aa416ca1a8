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

run_ids() {
	aibox undo --list --json | jq -r 'map(.id) | join(" ")'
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
	run -0 --separate-stderr aibox undo --dry-run --json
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

@test "runs are kept by repository, so a busy one pushes out no other's" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {keep: 2}'
	given_repository other
	agent_run app 'echo agent >a.txt'
	for n in 1 2 3; do agent_run other "echo $n >a.txt"; done
	equals "$(run_ids)" '1 3 4'
	(cd app && aibox undo --yes)
	equals "$(cat {app,other}/a.txt | xargs)" 'a 3'
	store_is_tidy
}

@test "older runs are bounded by size, but for each repository's newest and for small ones" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {runs-limit: 5M}'
	given_repository other
	for n in 1 2; do agent_run other "echo $n >a.txt"; done
	head -c 2M /dev/urandom >app/big
	for n in 1 2 3; do agent_run app 'head -c 2M /dev/urandom >big'; done
	equals "$(run_ids)" '1 2 3 4 5'
	kept=$(cksum <app/big)
	run -0 agent_run app 'head -c 2M /dev/urandom >big'
	contains "$output" 'snapshots.runs-limit), so these can no longer be undone: 3'
	equals "$(run_ids)" '1 2 4 5 6'

	given_box_config default "share: \"$SHARE\"" 'snapshots: {runs-limit: 0}'
	agent_run app true
	equals "$(run_ids)" '2 6 7'
	(($(du -sm "$BOX_DATA/history" | cut -f 1) <= 6))
	aibox undo 6 --yes
	equals "$(cksum <app/big)" "$kept"
	store_is_tidy
}

@test "with no number, undo leaves other repositories alone, wherever it is typed" {
	given_repository other
	given_repository app/vendor/lib
	given_repository "$HOME/elsewhere"
	mkdir notes
	agent_run app 'echo agent >a.txt'
	for folder in other app/vendor/lib notes "$HOME/elsewhere" "$HOME" /; do
		run -1 env -C "$folder" "$AIBOX_ROOT/aibox" undo --yes
		contains "$output" 'has no run left to undo'
	done
	agent_run other 'echo agent >a.txt'
	run -1 aibox undo --yes
	contains "$output" "Run 1 (claude) in $SHARE/app"$'\n'"  Run 2 (claude) in $SHARE/other"
	equals "$(cat {app,other}/a.txt | xargs)" 'agent agent'

	(cd app/vendor && aibox undo --yes)
	(cd / && aibox undo 2 --yes)
	equals "$(cat {app,other}/a.txt | xargs)" 'a a'
}

@test "a run that was started from outside the box is found from there" {
	(cd "$HOME" && agent_run "$SHARE" 'echo agent >app/a.txt')
	(cd "$HOME" && aibox undo --yes)
	equals "$(cat app/a.txt)" a
}

@test "from a deleted folder, undo takes that folder's run, in its own box" {
	given_box_config second "share: \"$HOME/second\""
	given_repository "$HOME/second/outer"
	given_repository "$HOME/second/outer/inner"
	agent_run app 'echo agent >a.txt'
	cd "$HOME/second/outer/inner"
	(cd .. && AIBOX_BOX=second agent_run inner 'rm -rf "$PWD"' && AIBOX_BOX=second agent_run . 'echo agent >a.txt')
	run -0 aibox undo --yes
	contains "$output" "Your shell is still in the deleted folder: cd $HOME/second/outer/inner"
	equals "$(cat "$HOME"/second/outer/{inner/,}a.txt "$SHARE/app/a.txt" | xargs)" 'a agent agent'

	mkdir "$HOME/scratch"
	cd "$HOME/scratch"
	rmdir "$HOME/scratch"
	run -1 aibox undo --yes
	contains "$output" 'has no run left to undo here'
}

@test "where two boxes share a folder, undo does not pass over the other's later run" {
	given_box_config second "share: \"$SHARE\""
	agent_run app 'echo first >a.txt'
	AIBOX_BOX=second agent_run app 'echo second >b.txt'
	cd app
	run -1 aibox undo --yes
	contains "$output" 'undo that one: aibox -b second undo 1'
	aibox -b second undo --yes
	aibox undo --yes
	equals "$(cat {a,b}.txt | xargs)" 'a b'
}

@test "after a run that changed nothing covered, undo says so and takes no earlier run" {
	mkdir -p app/data/target
	agent_run app 'echo agent >a.txt'
	agent_run app 'rmdir data/target'
	run -0 aibox undo --yes
	contains "$output" 'Run 2 changed nothing that undo covers.'
	contains "$output" 'Gone      app/data/target/'
	contains "$output" 'aibox undo 1'
	equals "$(cat app/a.txt) $(run_states)" 'agent ended ended'
}

@test "named paths go back by themselves, and the rest of the run can follow" {
	mkdir -p app/deep/er
	echo 1 | tee app/deep/er/{one,two} app/7
	before=$(content)
	agent_run app 'echo agent | tee a.txt b.txt 7; rm -r deep; mkdir new; touch new/{one,two}'
	cd app
	aibox undo 1 a.txt deep/er/one "$SHARE/app/new/two" --yes
	equals "$(cat a.txt b.txt | xargs) $(echo deep/er/* new/*)" 'a agent deep/er/one new/one'
	equals "$(aibox undo --list --json | jq -c 'map([.state, .only])')" '[["ended",null],["ended",["app/a.txt","app/deep/er/one","app/new/two"]]]'
	aibox undo --yes -- 7
	equals "$(cat 7 b.txt | xargs)" '1 agent'

	aibox undo 2 --yes
	aibox undo 4 --yes
	equals "$(run_states)" 'ended ended ended undone ended'
	aibox undo --yes
	equals "$(content)" "$before"
}

@test "a path that the run's checkpoints do not hold is refused, with nothing changed" {
	mkdir -p app/node_modules/pad notes
	agent_run app 'echo agent >a.txt'
	for path in app/misspelt app/node_modules/pad; do
		run -1 aibox undo 1 app/a.txt "$path" --yes
		contains "$output" "the checkpoints of run 1 do not hold $SHARE/$path"
	done
	run -1 aibox undo 1 app/a.txt notes --yes
	contains "$output" "$SHARE/notes is not in $SHARE/app"
	run -2 aibox undo 1 '' --yes
	run -0 aibox undo 1 app/b.txt --yes
	contains "$output" 'Nothing is left to take back.'
	equals "$(cat app/a.txt) $(run_states)" 'agent ended'
}

@test "--force takes back paths that changed since, but no later commit, and can be undone" {
	agent_run app "$COMMIT"
	echo mine | tee app/{a.txt,new/file,mine}
	git -C app commit -qam mine
	run -0 aibox undo --yes
	contains "$output" 'aibox undo 1 --force'
	run -0 aibox undo 1 app/a.txt --force --yes
	contains "$output" 'replace   app/a.txt, which has changed since'
	equals "$(cat app/{a.txt,new/file} | xargs)" 'a mine'
	aibox undo 1 --force --yes
	[[ ! -e app/new && -e app/mine ]]
	equals "$(git -C app log --format=%s | xargs)" 'mine agent first'
	git -C app fsck --strict
	aibox undo 4 --yes
	equals "$(cat app/new/file)" mine
}

# in_wal DATABASE SQL: leaves the change in the write-ahead log, as a program that is still running does.
in_wal() {
	sqlite3 "$1" '.dbconfig no_ckpt_on_close on' 'pragma journal_mode = wal' "$2" >/dev/null
}

# rows DATABASE: read from a copy, since reading changes the side files.
rows() {
	local copy
	copy=$(mktemp -d -p "$BATS_TEST_TMPDIR")
	cp "$1"* "$copy"
	sqlite3 "$copy/${1##*/}" 'pragma integrity_check' 'select x from t' | xargs
}

@test "a database and its side files go back together or not at all" {
	sqlite3 app/dev.db 'pragma journal_mode = wal' "create table t(x); insert into t values ('old')"
	agent_run app "echo agent >a.txt; sqlite3 dev.db \"create table u(x); insert into t values ('agent')\""
	in_wal app/dev.db "insert into t values ('mine')"
	run -0 aibox undo --yes
	contains "$output" 'leave     app/dev.db: its database cannot go back as a whole'
	equals "$(cat app/a.txt) $(rows app/dev.db)" 'a ok old agent mine'

	aibox undo 1 app/dev.db --force --yes
	equals "$(echo app/dev.db*) $(rows app/dev.db)" 'app/dev.db ok old'
	aibox undo 3 app/dev.db-wal --yes
	equals "$(rows app/dev.db)" 'ok old agent mine'
}

@test "restoring a database from a snapshot takes its side files too" {
	in_wal app/dev.db "create table t(x); insert into t values ('old')"
	mkdir app/a.txt-journal
	aibox snapshot create old
	sqlite3 app/dev.db "insert into t values ('merged')"
	in_wal app/dev.db "insert into t values ('new')"
	touch app/a.txt-journal/entry
	aibox snapshot restore old app/{dev.db,a.txt} --yes
	equals "$(rows app/dev.db)" 'ok old'
	[[ -e app/a.txt-journal/entry ]]
}

@test "a database that is a folder stays whole too" {
	mkdir -p app/pg/{global,base,pg_wal}
	echo old | tee app/pg/{PG_VERSION,base/1}
	agent_run app 'echo agent | tee a.txt pg/base/1'
	echo later >app/pg/pg_wal/1
	aibox undo --yes
	equals "$(cat app/{a.txt,pg/base/1} | xargs)" 'a agent'
	aibox undo 1 --force --yes
	equals "$(cat app/pg/base/1)$(ls app/pg/pg_wal)" old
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
