#!/usr/bin/env bats
# Any one stored record is cut short, emptied or removed: the file is named, the rest goes on working, and nothing is
# deleted. Each case starts from the home that the first release left, which holds every format.
# shellcheck disable=SC2016,SC2030,SC2031 # The table's cells are scripts, and bats sets output.

load ../support/common
load ../support/snapshot
load ../support/formats

setup() {
	given_home
	DATA=.local/share/aibox
	BOX_DATA=$DATA/boxes/default
	tar -xpf "$AIBOX_ROOT/tests/formats/0.1.0.tar.gz"
	# A newer image, so that only disk.json keeps the box's own.
	IMAGE=$(echo "$DATA"/images/*)
	cp -a "$IMAGE" "$DATA/images/debian-13-20990101-000000"
	TASK=$(basename "$DATA"/tasks/*) PUSH=$(basename "$BOX_DATA"/gate/held/*)
	BEFORE=$(jq -r .before "$BOX_DATA/history/runs/1.json") AFTER=$(jq -r .after "$BOX_DATA/history/runs/1.json")
	SAVED=$(jq -r '.folders[0].checkpoint' "$BOX_DATA/history/snapshots/first.json")
}

teardown() { remove_home; }

aibox() {
	at_formats_home "$HOME" "$AIBOX_ROOT/aibox" "$@"
}

# library 'LIBRARY...' CODE
library() {
	at_formats_home "$HOME" bash -c "$(declare -f in_library); in_library \"\$@\"" - "settings/read $1" "config_load; $2"
}

a_run_works() {
	library history/runs 'runs_begin "$HOME/share/app" claude; echo again >"$HOME/share/app/b.txt"; runs_end "$RUN_ID"
		"$AIBOX_ROOT/aibox" undo "$RUN_ID" --yes'
	equals "$(<share/app/b.txt)" b
}

undo_leaves_file() {
	run aibox undo 1 --yes
	contains "$output" 'app/a.txt: its saved copy is missing or damaged'
	equals "$(<share/app/a.txt)" changed
}

# What this version adds to that home when it is first used.
given_use() {
	library 'vm/disk guard/scan history/begin vm/link' 'disk_create; link_make_keys; guard_scan; history_begin; history_end'
}

stored_files() {
	find "$DATA"/{images,tasks,keys} "$BOX_DATA"/{layers,history/checkpoints,gate,kernel.next} -type f | sort
}

# one_case FILE DAMAGE NAMING WORKING
one_case() {
	local before
	case $2 in
	cut) truncate -s "$(($(stat -c %s "$1") / 2))" "$1" ;;
	empty) truncate -s 0 "$1" ;;
	gone) rm "$1" ;;
	esac
	before=$(stored_files)
	# As after a kill, so that the next command collects.
	rm -f "$BOX_DATA/history/tidy"
	run eval "$3"
	((status <= 1))
	[[ $3 == : ]] || contains "$output" "$FORMATS_HOME/$1"
	lacks "$output" 'unbound variable'
	lacks "$output" 'jq: error'
	aibox disk prune --yes </dev/null
	equals "$(comm -23 - <(stored_files) <<<"$before")" ''
	eval "$4"
}

# each_case: reads rows of "FILE | DAMAGE... | COMMAND THAT NAMES IT | WHAT MUST STILL WORK". Where nothing shows that a
# file should be there, or nothing needs it, the command is ":".
each_case() {
	local rows row file damages damage naming working
	mapfile -t rows
	cp -a "$HOME" "$BATS_TEST_TMPDIR/whole"
	for row in "${rows[@]}"; do
		IFS='|' read -r file damages naming working <<<"${row// | /|}"
		for damage in $damages; do
			echo "== $damage: $file"
			rsync -aH --delete --checksum "$BATS_TEST_TMPDIR/whole/" "$HOME/"
			chmod u+w "$file"
			one_case "$file" "$damage" "$naming" "$working"
		done
	done
}

# bats test_tags=slow
@test "the records of runs and snapshots" {
	given_use
	each_case <<-END
		$BOX_DATA/history/runs/1.json | cut empty gone | aibox undo --list | aibox snapshot revert first --yes
		$BOX_DATA/history/runs/1.json | cut gone | aibox undo 1 --yes | a_run_works
		$BOX_DATA/history/snapshots/first.json | cut empty gone | aibox snapshot list | aibox undo 1 --yes; aibox snapshot create next
		$BOX_DATA/history/snapshots/first.json | empty | aibox snapshot revert first --yes | run -1 aibox snapshot create first
		$BOX_DATA/history/folders | cut empty | aibox snapshot diff first | :
		$BOX_DATA/history/folders | gone | : | aibox snapshot diff first
	END
}

# bats test_tags=slow
@test "the files of checkpoints" {
	given_use
	each_case <<-END
		$BOX_DATA/history/checkpoints/$BEFORE/key | cut empty gone | aibox undo 1 --yes | a_run_works
		$BOX_DATA/history/checkpoints/$AFTER/manifest | cut empty gone | aibox undo 1 --dry-run | a_run_works
		$BOX_DATA/history/checkpoints/$SAVED/manifest | cut | aibox snapshot revert first --yes | aibox snapshot create next
		$BOX_DATA/history/checkpoints/$AFTER/like | empty gone | : | a_run_works
		$BOX_DATA/history/checkpoints/$BEFORE/summary | cut gone | : | aibox undo 1 --yes
		$BOX_DATA/history/checkpoints/$BEFORE/tree/app/a.txt | cut gone | : | undo_leaves_file
	END
}

@test "a disk's description is put back from its copy, and the copy from it" {
	given_use
	each_case <<-END
		$BOX_DATA/disk.json | cut empty gone | aibox snapshot list | aibox snapshot revert first --disk-only --yes; disk_holds 1
		$BOX_DATA/disk.json | gone | aibox box reset --yes | aibox snapshot revert "\$(snapshot_names | cut -d ' ' -f 2)" --yes; disk_holds 2
		$BOX_DATA/disk.copy.json | cut gone | : | library vm/disk disk_create; cmp $BOX_DATA/disk{,.copy}.json
		$BOX_DATA/state.qcow2 | empty gone | library vm/disk disk_create | qemu-img check $BOX_DATA/state.qcow2; disk_holds 2
		$BOX_DATA/layers/$(jq -r .holds.first "$BOX_DATA/disk.json").qcow2 | empty gone | aibox snapshot revert first --yes | aibox box reset --yes
	END
}

@test "with no copy, as the first release left it, a reset is refused and the files' history goes on" {
	each_case <<-END
		$BOX_DATA/disk.json | cut empty gone | aibox box reset --yes | run -1 library vm/disk disk_create; aibox undo 1 --yes
		$BOX_DATA/history/snapshots/first.json | gone | aibox snapshot list | :
		$BOX_DATA/history/runs/1.json | empty gone | : | :
	END
}

@test "a copy that is older than the layers is not believed" {
	given_use
	cp "$BOX_DATA/disk.copy.json" older
	aibox snapshot create second
	mv older "$BOX_DATA/disk.copy.json"
	rm "$BOX_DATA/disk.json"

	run -1 aibox box reset --yes

	lacks "$output" Saved
	equals "$(layer_count)" 3
}

still_found() {
	run -1 aibox review --risky
	contains "$output" app/.envrc
}

@test "the guard's records, none of which accepts a finding" {
	echo 'fund=false' >share/app/.npmrc
	aibox review --accept share/app/.npmrc
	local copy
	copy=$(sha256sum <share/app/.npmrc | cut -c 1-64)
	echo 'fund=true' >share/app/.npmrc
	given_use
	each_case <<-END
		$BOX_DATA/guard/baseline | cut empty | aibox review | library guard/scan guard_baseline; rm $BOX_DATA/guard/baseline; still_found
		$BOX_DATA/guard/baseline | gone | library guard/scan guard_baseline | still_found; ls $BOX_DATA/guard/saved/*/$copy
		$BOX_DATA/guard/commits | cut empty gone | aibox review | still_found
		$BOX_DATA/guard/objects/$copy | cut empty gone | aibox review | still_found
		$BOX_DATA/guard/folders | cut | aibox review | still_found
		$BOX_DATA/guard/folders | gone | : | still_found
		$BOX_DATA/guard/settings | cut gone | : | still_found
		$BOX_DATA/guard/seen/scan | cut empty gone | : | aibox status; still_found
		$BOX_DATA/guard/seen/repositories | cut | : | still_found
	END
}

@test "the records of tasks and held pushes" {
	given_use
	each_case <<-END
		$DATA/tasks/$TASK/result.json | cut empty gone | aibox tasks list | aibox tasks clean; [[ -s $DATA/tasks/$TASK/result.bundle ]]
		$DATA/tasks/$TASK/result.json | empty gone | aibox tasks fetch $TASK | aibox tasks clean $TASK --yes; [[ ! -e $DATA/tasks/$TASK ]]
		$DATA/tasks/$TASK/result.bundle | cut gone | aibox tasks fetch $TASK | aibox tasks show $TASK
		$DATA/tasks/$TASK/prompt.txt | gone | aibox tasks show $TASK --json | aibox tasks fetch $TASK
		$DATA/tasks/$TASK/progress.log | gone | aibox tasks show $TASK --json | aibox tasks show $TASK --follow
		$BOX_DATA/gate/held/$PUSH/summary.json | cut empty gone | aibox git pending | aibox git pending --json; aibox git reject $PUSH
		$BOX_DATA/gate/held/$PUSH/diff | cut gone | aibox git approve $PUSH --yes | aibox git reject $PUSH
		$BOX_DATA/gate/held/$PUSH/updates | cut | aibox git approve $PUSH --yes | aibox git reject $PUSH
		$BOX_DATA/gate/held/$PUSH/remote | gone | aibox git pending $PUSH | aibox git reject $PUSH
		$BOX_DATA/gate/held/$PUSH/version | empty | aibox git pending | aibox git reject $PUSH
	END
}

# bats test_tags=slow
@test "the manifests of images and kernels" {
	given_use
	each_case <<-END
		$DATA/images/debian-13-20990101-000000/manifest.json | cut empty gone | aibox image list | aibox image prune; aibox box reset --yes
		$IMAGE/manifest.json | cut gone | library image/store 'image_stage_boot_files "\$HOME/$IMAGE" "\$HOME/boot"' | aibox box reset --yes
		$BOX_DATA/kernel.next/manifest.json | cut empty gone | library image/kernel 'kernel_choose _ ${IMAGE##*/}' | aibox status
	END
}

@test "keys, passwords, rules and the ledger" {
	given_use
	cp "$BOX_DATA"/usage/* "$BOX_DATA/usage/$(date +%F).new"
	mv "$BOX_DATA/usage/$(date +%F)"{.new,}
	each_case <<-END
		$DATA/keys/anthropic | cut empty | aibox key list | aibox key list | grep 'openai.*command'; aibox key set anthropic <<<sk-new
		$BOX_DATA/ssh/client_key | cut empty gone | library vm/link link_make_keys | ssh-keygen -y -f $BOX_DATA/ssh/client_key
		$BOX_DATA/ssh/host_key.pub | cut gone | library vm/link link_make_keys | ssh-keygen -l -f $BOX_DATA/ssh/host_key.pub
		$BOX_DATA/services/opencode | cut empty | aibox service password opencode | aibox service list
		$BOX_DATA/timed-rules | cut empty | aibox net list | run -1 aibox net check allowed.example.org; aibox net allow a.example.org --for 1h
		$BOX_DATA/payers/claude | cut empty gone | : | library keys/payer 'payer_choose anthropic claude'
		$BOX_DATA/usage/$(date +%F) | cut empty gone | : | aibox status; aibox status --json | jq -e .box
	END
}
