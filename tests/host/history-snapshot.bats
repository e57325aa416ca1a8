# shellcheck disable=SC2154 # bats sets stderr, and the helpers set BROKEN.
load ../support/common
load ../support/snapshot
load ../support/interrupt

setup() {
	given_home
	given_stopped_box
}

teardown() {
	remove_stopped_box
}

given_awkward_files() {
	given_repository app
	echo ignored >app/.gitignore
	echo secret >app/ignored
	mkdir -p empty/inner locked
	printf x | tee -- $'new\nline' $'\xff\xfe' '#hash' ';semi' '-rf' ' *[a]\ ' $'\e[2J'
	echo hidden >locked/file
	echo run >script
	truncate -s 20M sparse
	ln -s /etc/passwd absolute
	ln -s nowhere dangling
	mkfifo pipe
	chmod 2755 empty
	chmod 750 script
	touch -h -d '1969-01-02 03:04:05.123456789' script dangling
	chmod 000 locked/file locked
}

@test "a revert brings back a deleted share and the disk, and a second brings back the broken state" {
	given_awkward_files
	write_disk 1
	good=$(fingerprint)
	run -0 --separate-stderr aibox snapshot create good
	equals "$output" good
	contains "$stderr" "Saved the disk and $SHARE."

	chmod 700 locked
	find . -mindepth 1 -delete
	echo junk >script
	mkdir pipe
	write_disk 2
	broken=$(fingerprint)
	run -0 --separate-stderr aibox snapshot revert good --yes --json
	equals "$(fingerprint)" "$good"
	disk_holds 1
	(($(stat -c %b sparse) < 100))

	aibox snapshot revert "$(jq -r .saved_as <<<"$output")" --yes
	equals "$(fingerprint)" "$broken"
	disk_holds 2
	store_is_tidy
}

@test "an edit that keeps size and mtime is seen by diff, snapshot and revert" {
	echo aaaa >file
	touch -d 2020-01-01 file
	echo same >other
	# Only a file that has been quiet for a while is judged without being read.
	sleep 3
	aibox snapshot create one
	echo bbbb >file
	touch -d 2020-01-01 file
	chmod 000 other

	run -0 aibox snapshot diff one
	equals "$output" "$SHARE:"$'\n  modified  file\n  modified  other'
	aibox snapshot create two
	aibox snapshot revert one --yes
	equals "$(cat file other)" $'aaaa\nsame'
	aibox snapshot revert two --yes
	equals "$(cat file)" bbbb
}

@test "unchanged files cost no space, even when touched or brought back by a revert" {
	head -c 1M /dev/urandom >big
	aibox snapshot create one
	touch big
	aibox snapshot create two
	rm big
	aibox snapshot revert one --yes
	aibox snapshot create three
	equals "$(aibox snapshot list --json | jq -c 'map(.folders[0].added_bytes)')" '[1048576,0,0,0]'
	equals "$(stat -c %i "$BOX_DATA"/history/checkpoints/*/tree/big | uniq | wc -l)" 1
}

@test "rebuildable folders are left alone, unless they hold tracked files or a repository" {
	given_repository app
	given_repository target/project
	mkdir -p app/{node_modules,src/target,.git/refs/heads/target} .venv
	echo 1 | tee app/{node_modules,src/target}/file .venv/file
	git -C app add src
	git -C app branch target/x
	aibox snapshot create one
	equals "$(aibox snapshot list --json | jq '.[0].folders[0].skipped')" 2

	rm -rf app/.git target app/a.txt
	echo 2 | tee app/{node_modules,src/target}/file .venv/file
	mkdir -p app/a.txt/node_modules/x new/node_modules
	touch new/{,node_modules/}file
	aibox snapshot revert one --yes
	equals "$(cat app/node_modules/file .venv/file app/src/target/file app/a.txt target/project/a.txt | xargs)" '2 2 1 a a'
	equals "$(find new | paste -sd ' ')" 'new new/node_modules new/node_modules/file'
	git -C app rev-parse --verify target/x
}

@test "many repositories that are listed at once each answer for their own folders" {
	local n
	for n in {1..40}; do
		given_repository "$n"
		mkdir -p "$n"/{1..4}/target
		touch "$n"/{1..4}/target/file
		git -C "$n" add "$((n % 4 + 1))"
	done
	aibox snapshot create one
	rm -r ./*/[1-4]/target
	aibox snapshot revert one --yes
	equals "$(printf '%s\n' ./*/*/target/file | sort)" "$(for n in {1..40}; do echo "./$n/$((n % 4 + 1))/target/file"; done | sort)"
}

@test "a repository that git cannot read has nothing skipped" {
	mkdir -p app/{.git,target}
	echo kept >app/target/file
	aibox snapshot create one
	rm -r app
	aibox snapshot revert one --yes
	equals "$(cat app/target/file)" kept
}

@test "links in the share are saved as links, and never written through" {
	mkdir folder "$HOME/outside"
	echo mine | tee folder/file file linked
	echo private | tee "$HOME"/outside/{file,hard}
	aibox snapshot create one
	rm -r folder file linked
	ln -s "$HOME/outside" folder
	ln -s "$HOME/outside/file" file
	ln "$HOME/outside/hard" linked
	outside=$(fingerprint "$HOME/outside")

	aibox snapshot restore one folder/file file linked --yes
	equals "$(cat folder/file file linked | xargs)" 'mine mine mine'
	[[ ! -L folder && ! -L file ]]
	equals "$(fingerprint "$HOME/outside")" "$outside"
	equals "$(grep -rl private "$BOX_DATA/history" | sed 's|.*/||')" linked
}

@test "restore changes only its paths, and can be taken back" {
	mkdir -p src/deep
	echo 1 | tee src/{one,two,deep/three}
	aibox snapshot create one
	echo 2 | tee src/{one,two,deep/three,deep/new}
	changed=$(content)
	cd src

	run -1 aibox snapshot restore one one deep/new --yes
	contains "$output" "snapshot 'one' does not hold deep/new"
	run -1 aibox snapshot restore one ../../elsewhere --yes
	contains "$output" "$HOME/elsewhere is not in a folder that snapshot 'one' covers"
	equals "$(content)" "$changed"

	run -0 --separate-stderr aibox snapshot restore one one deep/ --yes --json
	equals "$(cat one two deep/* | xargs)" '1 2 1'
	echo later >later
	aibox snapshot revert "$(jq -r .saved_as <<<"$output")" --yes
	rm later
	equals "$(content)" "$changed"
}

@test "revert shows its changes and asks, and a dry run changes nothing" {
	echo 1 | tee edited gone
	aibox snapshot create one
	rm gone
	echo 2 | tee edited $'\e[2Jnew\nline'
	before=$(fingerprint)

	run -1 aibox snapshot revert one
	contains "$output" $'  delete    "\\u001b[2Jnew\\nline"\n  replace   edited\n  restore   gone\nThe disk goes back'
	contains "$output" 'nothing was changed'
	run -0 aibox snapshot revert one --dry-run --json
	equals "$(jq -c '[.disk, .restarts, .saved_as, (.folders[0].changes[] | .change)]' <<<"$output")" \
		'[true,false,null,"deleted","modified","added"]'
	equals "$(fingerprint)" "$before"
	equals "$(snapshot_names)" one
}

@test "--disk-only and --share-only leave the other half, and writable mounts count as the share" {
	mkdir "$HOME"/{notes,data}
	given_box_config default "share: \"$SHARE\"" 'mounts: [{host: ~/notes, writable: true}, ~/data]'
	echo 1 | tee file ~/{notes,data}/file
	write_disk 1
	aibox snapshot create one
	echo 2 | tee file ~/{notes,data}/file
	write_disk 2

	aibox snapshot revert one --disk-only --yes
	disk_holds 1
	equals "$(cat file ~/{notes,data}/file | xargs)" '2 2 2'
	write_disk 3
	aibox snapshot revert one --share-only --yes
	disk_holds 3
	equals "$(cat file ~/{notes,data}/file | xargs)" '1 1 2'
}

@test "above the limit the share is said not to be covered, yet a revert saves all that it deletes" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {share-limit: 1M}'
	aibox snapshot create small
	head -c 2M /dev/urandom >big
	sum=$(cksum big)

	run -0 aibox snapshot create large
	contains "$output" "$SHARE is NOT covered: it holds 2.0M, and snapshots.share-limit is 1.0M"
	contains "$output" 'Saved the disk only.'
	contains "$(aibox snapshot list)" "disk, NOT $SHARE (over the limit)"
	run -1 aibox snapshot revert large --yes
	contains "$output" 'aibox snapshot revert large --disk-only'

	saved=$(aibox snapshot revert small --yes --json | jq -r .saved_as)
	[[ ! -e big ]]
	aibox snapshot revert "$saved" --yes
	equals "$(cksum big)" "$sum"
}

@test "what cannot be saved is named, and a revert leaves it" {
	aibox snapshot create one
	deep=$(printf 'd/%.0s' {1..210})
	mkdir -p "$deep"
	echo work >"$deep/file"
	run -0 aibox snapshot create two
	contains "$output" 'NOT covered, being unreadable, too deep or devices'
	run -0 aibox snapshot revert one --yes
	contains "$output" 'could not be saved'
	equals "$(cat "$deep/file")" work
}

@test "a folder that the box no longer has is not reverted" {
	echo 1 >file
	aibox snapshot create one
	echo 2 >file
	mkdir ~/other
	given_box_config default 'share: ~/other'
	run -1 aibox snapshot revert one --yes
	contains "$output" "$SHARE is no longer a writable folder"
	equals "$(cat file)$(ls ~/other)" 2
}

@test "deleting snapshots merges their layers, and the others keep their disks" {
	for n in 1 2 3; do
		write_disk "$n"
		write_disk "$n" "$n"
		aibox snapshot create "s$n"
	done
	run -1 aibox snapshot delete s1
	aibox snapshot delete s1 s3 --yes
	equals "$(layer_count)" 2
	store_is_tidy
	disk_holds 3
	aibox snapshot revert s2 --yes
	disk_holds 2 && disk_holds 1 1 && disk_holds 2 2 && disk_holds 0 3 || false

	# shellcheck disable=SC2046 # One word a name.
	aibox snapshot delete $(snapshot_names) --yes
	equals "$(layer_count)" 1
	disk_holds 2
	disk_holds 1 1
	store_is_tidy
}

@test "the backing file in a layer's header is not believed" {
	write_disk 1
	aibox snapshot create one
	write_disk 2 1
	qemu-img rebase -u -F raw -b "$HOME/missing" "$(active_layer)"
	aibox snapshot create two
	aibox snapshot delete one --yes
	disk_holds 1
	disk_holds 2 1
}

@test "automatic snapshots are pruned, but never a named one, a reset's or a revert's" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {keep: 1}'
	aibox snapshot create named
	aibox snapshot revert named --yes
	in_library history/snapshot 'config_load; for origin in reset update update reset update; do snapshot_automatic "$origin"; done'
	equals "$(aibox snapshot list --json | jq -r 'map(.origin) | join(" ")')" 'manual revert reset reset update'
	store_is_tidy
}

@test "an automatic snapshot keeps the lock of the command that asked for it" {
	run -0 in_library history/snapshot 'config_load; lock_box; snapshot_automatic reset
		flock -n "$STATE_DIR/locks/box-default" true || echo held'
	equals "${lines[-1]}" held
}

@test "a snapshot whose disk another box rests on cannot be deleted until that box is gone" {
	write_disk 1
	aibox snapshot create one
	write_disk 2
	aibox snapshot create two
	in_library vm/disk-lend 'disk_lend two study'
	BOX_DATA=${BOX_DATA%/*}/study write_disk 3 1

	run -1 aibox snapshot delete two --yes
	contains "$output" "snapshot 'two' is in use by box 'study'"
	disk_holds 0 1
	BOX_DATA=${BOX_DATA%/*}/study disk_holds 2
	rm -r "${BOX_DATA%/*}/study"
	aibox snapshot delete two --yes
}

@test "a revert that is killed half way shows in status, and is finished or taken back" {
	given_good_then_broken
	killed_at_call renameat2 2 snapshot revert good --yes
	contains "$(aibox status)" "the revert from snapshot 'good' was interrupted"
	revert_recovers
	equals "$(aibox status --json | jq .unfinished)" null
}

revert_without_space() {
	local status=0
	given_stopped_box
	given_good_then_broken
	leave_free 400
	aibox snapshot revert good --yes 2>&1 || status=$?
	equals "$status $(content)" "1 $BROKEN"
	rm "$HOME/filler"
	revert_recovers
}

@test "a revert with no room for its save changes nothing" {
	run -0 on_small_disk revert_without_space
	contains "$output" "nothing was changed, since $SHARE could not be saved first: there is too little free space"
}

@test "a copy that cannot boot is thrown away" {
	aibox snapshot create one
	run -1 aibox snapshot open one -- true
	contains "$output" "Opening 'one' as box 'open-"
	equals "$(aibox box list --json | jq -r '.[].name') $(ls "${BOX_DATA%/*}")" 'default default'
	store_is_tidy
}

@test "bad usage and unknown names are refused" {
	aibox snapshot create one
	run -1 aibox snapshot create one
	contains "$output" "has a snapshot 'one' already"
	run -2 aibox snapshot create ../up
	contains "$output" 'is not a snapshot name'
	run -1 aibox snapshot diff two
	contains "$output" "has no snapshot 'two'"
	run -2 aibox snapshot revrt one
	contains "$output" "did you mean 'revert'"
	run -2 aibox snapshot revert one --disk-only --share-only
	run -2 aibox snapshot create --dry-run
	run -2 aibox snapshot restore one
	sed -i 's/"version":1/"version":2/' "$BOX_DATA/history/snapshots/one.json"
	run -1 aibox snapshot delete two one --yes
	aibox snapshot create two
	run -1 aibox snapshot diff one
	contains "$output" 'one.json was written by a newer aibox'
	[[ -n $(ls "$BOX_DATA/history/checkpoints") ]]
}

@test "a question that is cut shows risky files and deletions first" {
	touch file{10..60}
	aibox snapshot create before
	rm file*
	mkdir zone
	touch zone/{.envrc,new}

	run -1 aibox snapshot revert before --share-only

	equals "$(printf '%s\n' "${lines[@]:1:3}")" $'  delete    zone/.envrc (risky)\n  delete    zone/\n  delete    zone/new'
}
