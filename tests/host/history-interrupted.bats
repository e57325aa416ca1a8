load ../support/common
# bats file_tags=slow

load ../support/snapshot
load ../support/interrupt

setup() {
	given_home
}

teardown() {
	remove_stopped_box
}

# at_every_step BEFORE AFTER ARGUMENT...: the two functions run around each killed try, and around the whole one.
at_every_step() {
	local step killed=true
	for ((step = 1; step < 200; step++)); do
		echo "step $step"
		"$1"
		killed_at_step "$step" "${@:3}" || killed=false
		"$2"
		$killed || break
	done
	echo "# killed at $((step - 1)) steps" >&3
	((step > 8 && step < 200))
}

create_recovers() {
	equals "$(content)" "$BROKEN"
	disk_holds 2
	[[ $(snapshot_names) == *new ]] || aibox snapshot create new
	equals "$(aibox snapshot diff new 2>&1)" "No file that 'new' covers has changed."
	store_is_tidy
	aibox snapshot delete new --yes
}

@test "create, killed at every step" {
	given_stopped_box
	given_good_then_broken
	at_every_step true create_recovers snapshot create new
}

@test "revert, killed at every step" {
	given_stopped_box
	given_good_then_broken
	at_every_step true revert_recovers snapshot revert good --yes
}

@test "revert, killed inside the programs that change files" {
	given_stopped_box
	given_good_then_broken
	kills=0
	for call in renameat2 unlinkat mkdirat linkat utimensat fchmod; do
		for ((nth = 1; nth <= 4; nth++)); do
			echo "$call $nth"
			killed_at_call "$call" "$nth" snapshot revert good --yes && kills=$((kills + 1))
			revert_recovers
		done
	done
	echo "# killed at $kills calls" >&3
	((kills >= 10))
}

given_layer_to_merge() {
	qemu-io -f qcow2 -c 'discard -q 1M 1M' "$(active_layer)"
	aibox snapshot create middle
	write_disk 4 1
	aibox snapshot create last
	write_disk 5 1
}

delete_recovers() {
	[[ $(snapshot_names) != *middle* ]] || aibox snapshot delete middle --yes
	aibox snapshot diff last
	[[ ${SAID-} != *'next deletion tries again'* ]] || in_library history/snapshot disk_collect
	store_is_tidy
	equals "$(layer_count)" 3
	disk_holds 5 1
	aibox snapshot revert last --disk-only --yes
	disk_holds 4 1
	disk_holds 2
	# shellcheck disable=SC2046 # One word a name.
	aibox snapshot delete $(snapshot_names | cut -d ' ' -f 2-) --yes
}

@test "delete, killed at every step" {
	given_stopped_box
	given_good_then_broken
	at_every_step given_layer_to_merge delete_recovers snapshot delete middle --yes
}

given_run() {
	rm -rf "$BOX_DATA/history" "$SHARE/app"
	mkdir app
	echo 1 | tee app/{edited,deleted,theirs}
	agent_run app 'echo 2 | tee edited new theirs; rm deleted'
	echo mine >app/theirs
}

undo_recovers() {
	aibox undo 1 --yes
	equals "$(cd app && grep -r . | sort | xargs)" 'deleted:1 edited:1 theirs:mine'
	store_is_tidy
	aibox undo 2 --yes
	equals "$(cd app && grep -r . | sort | xargs)" 'edited:2 new:2 theirs:mine'
}

@test "undo, killed at every step" {
	given_stopped_box
	at_every_step given_run undo_recovers undo 1 --yes
}

# with_every_amount_free BEFORE AFTER ARGUMENT...: from no space up to enough.
with_every_amount_free() {
	local free failures=0 status
	given_stopped_box
	given_good_then_broken
	for free in 0 4 8 12 16 24 32 64 200 400 800 1300 1500 1900 2100 2400 6000; do
		echo "$free KiB free"
		"$1"
		leave_free "$free"
		status=0
		SAID=$(aibox "${@:3}" 2>&1) || status=$?
		echo "$SAID"
		rm "$HOME/filler"
		((status <= 1))
		((status == 0)) || contains "$SAID" 'aibox disk'
		[[ $SAID != *'aibox disk'* ]] || failures=$((failures + 1))
		"$2"
	done
	((status == 0 && failures > 0))
}

@test "revert, with the disk filling at every point" {
	on_small_disk with_every_amount_free true revert_recovers snapshot revert good --yes
}

create_recovers_or_says_so() {
	if [[ $(aibox snapshot list) == *NOT* ]]; then aibox snapshot delete new --yes; fi
	create_recovers
}

@test "create, with the disk filling at every point" {
	export -f create_recovers create_recovers_or_says_so
	on_small_disk with_every_amount_free true create_recovers_or_says_so snapshot create new
}

@test "delete, with the disk filling at every point" {
	export -f given_layer_to_merge delete_recovers
	on_small_disk with_every_amount_free given_layer_to_merge delete_recovers snapshot delete middle --yes
}

@test "undo, with the disk filling at every point" {
	export -f given_run undo_recovers
	on_small_disk with_every_amount_free given_run undo_recovers undo 1 --yes
}
