#!/usr/bin/env bats
# aibox disk, and aibox disk prune.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/common
load ../support/snapshot

setup() {
	given_home
	IMAGES=$HOME/.local/share/aibox/images
}

teardown() { remove_stopped_box; }

given_runs() {
	given_stopped_box
	echo '{"version": 1}' >"$IMAGES/debian-13-1/manifest.json"
	given_repository app
	head -c 4M /dev/urandom >app/big
	for _ in $(seq "$1"); do agent_run app 'head -c 4M /dev/urandom >big'; done
}

# megabytes FILTER
megabytes() {
	aibox disk --json | jq "$1 / 1048576 | floor"
}

run_ids() {
	aibox undo --list --json | jq -r 'map(.id) | join(" ")'
}

@test "with nothing stored, both commands say so and succeed" {
	equals "$(aibox disk --json | jq -c '[.bytes, .boxes, .images, .tasks, .damaged]')" '[0,[],[],[],[]]'
	run -0 aibox disk prune
	contains "$output" 'No run, snapshot, task or image can go'
	run -2 aibox disk prune --json
	run -1 aibox -b nowhere disk prune
	contains "$output" "there is no box 'nowhere'"
}

@test "each part is measured, a shared file counts once, and the parts add up to what du finds" {
	given_runs 2
	write_disk 1
	aibox snapshot create first
	write_disk 2 && write_disk 2 1

	equals "$(megabytes '.boxes[0].runs') $(megabytes '.boxes[0].snapshots') $(megabytes '.boxes[0].disk')" '8 5 2'
	equals "$(aibox disk --json | jq .bytes)" "$(du -scB1 "$HOME"/.local/{share,state}/aibox | tail -n 1 | cut -f 1)"
	run -0 aibox disk
	[[ $output =~ box\ default\ +[0-9.]+M\ +disk\ 2.*runs\ 8 ]]
	contains "$output" 'image debian-13-1'
}

@test "prune asks, then frees older runs, old update snapshots and unused images, and keeps the rest" {
	given_runs 3
	aibox snapshot create mine --disk-only
	in_library history/snapshot 'config_load; snapshot_automatic update; snapshot_automatic update'
	local updates
	read -ra updates <<<"$(snapshot_names)"
	for image in debian-13-2{0260101,0260202}-000000; do cp -r "$IMAGES/debian-13-1" "$IMAGES/$image"; done

	run -0 --separate-stderr aibox disk prune --dry-run
	contains "$output" "in box 'default': 1, 2"
	contains "$output" debian-13-20260101-000000
	run -1 aibox disk prune
	contains "$output" 'nothing was removed'
	equals "$(run_ids)" '1 2 3'

	aibox -b default disk prune --yes
	[[ -d $IMAGES/debian-13-20260101-000000 ]]
	aibox disk prune --yes

	equals "$(run_ids) $(snapshot_names)" "3 mine ${updates[2]}"
	equals "$(cd "$IMAGES" && echo *)" 'debian-13-1 debian-13-20260202-000000'
	equals "$(megabytes '.boxes[0].runs')" 4
	store_is_tidy
	aibox undo 3 --yes
}

@test "only --damaged gives up what a damaged or lost record stood for, and never a newer aibox's" {
	given_runs 3
	write_disk 1
	aibox snapshot create lost --disk-only
	rm "$BOX_DATA/history/snapshots/lost.json"
	: >"$BOX_DATA/history/runs/1.json"
	sed -i -E 's/"version": ?1/"version":2/' "$BOX_DATA/history/runs/2.json"
	aibox disk prune --yes
	equals "$(aibox disk --json | jq -c '.damaged | map(sub(".*/"; ""))') $(layer_count)" '["lost.json","1.json","2.json"] 2'

	run -0 aibox disk prune --damaged --yes

	contains "$output" 'Freed 4'
	equals "$(aibox disk --json | jq -c '.damaged | map(sub(".*/"; ""))') $(layer_count)" '["2.json"] 1'
	disk_holds 1
	store_is_tidy
}

@test "one box with faulty settings does not keep the others from being pruned" {
	given_runs 2
	given_box_config broken 'memory: plenty'
	mkdir -p "${BOX_DATA%/*}/broken/history"

	run -1 aibox disk prune --yes

	contains "$output" broken.yaml
	equals "$(run_ids)" 2
}
