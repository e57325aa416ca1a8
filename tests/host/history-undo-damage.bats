# A damaged checkpoint or record is named, and stands in the way of nothing else.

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

# checkpoint RUN before|after
checkpoint() {
	echo "$BOX_DATA/history/checkpoints/$(jq -r ".$2" "$BOX_DATA/history/runs/$1.json")"
}

# The last record of a manifest and the file before it go, so what is left looks whole.
cut_at_a_record() {
	head -z -n -2 "$1" >"$1.cut"
	mv "$1.cut" "$1"
}

@test "a run whose first checkpoint is damaged is refused by that file's name, and later runs work" {
	local id=1 file damage
	while read -r file damage; do
		agent_run app "echo $id >a.txt"
		file=$(checkpoint "$id" before)/$file
		$damage "$file"
		run -1 aibox undo "$id" --yes
		contains "$output" "$file is missing or damaged"
		agent_run app 'echo later >a.txt'
		aibox undo --yes
		equals "$(cat app/{a,b}.txt | xargs)" "$id b"
		id=$((id + 3))
	done <<-END
		key truncate -s -2
		manifest cut_at_a_record
		tree rm -r
	END
}

@test "a damaged last checkpoint is named, and blocks neither the next run nor the undo" {
	local id=1 file
	for file in key manifest; do
		agent_run app 'echo agent >a.txt'
		file=$(checkpoint "$id" after)/$file
		: >"$file"
		rm "${file%/*}/like"
		run -0 agent_run app true
		contains "$output" "$file is missing or damaged"
		run -0 aibox undo "$id" --yes
		contains "$output" "$file is missing or damaged"
		equals "$(cat app/a.txt)" a
		id=$((id + 3))
	done
}

@test "a copy that was cut short is neither restored nor passed on" {
	echo 'a long line' >app/a.txt
	echo whole >app/c.txt
	# A file that changed within the last two seconds is always read.
	sleep 3
	agent_run app 'echo agent | tee a.txt b.txt'
	truncate -s 2 "$(checkpoint 1 before)"/tree/app/{a,c}.txt
	agent_run app 'rm c.txt'
	aibox undo --yes
	equals "$(cat app/c.txt)" whole
	run -0 aibox undo --yes
	contains "$output" 'leave     app/a.txt: its saved copy is missing or damaged'
	equals "$(cat app/{a,b}.txt | xargs)" 'agent b'
}

@test "a run whose checkpoint or record is damaged while it goes on ends with that file's name" {
	run -0 agent_run app 'echo agent >a.txt; : >"$(echo ~/.local/share/aibox/boxes/default/history/checkpoints/*)/manifest"'
	contains "$output" "Undo      not possible: $(checkpoint 1 before)/manifest is missing or damaged"
	run -0 agent_run app ': >~/.local/share/aibox/boxes/default/history/runs/2.json'
	contains "$output" "$BOX_DATA/history/runs/2.json is damaged, so run 2 has no receipt"
}

@test "a damaged record stops a plain undo only if it may be this repository's newest" {
	given_repository other
	agent_run app 'echo 1 >a.txt'
	agent_run other 'echo 1 >a.txt'
	agent_run other 'echo 2 >b.txt'
	: >"$BOX_DATA/history/runs/3.json"
	cd other
	run -1 aibox undo --yes
	contains "$output" "$BOX_DATA/history/runs/3.json is damaged"
	contains "$output" 'to undo the one before it: aibox undo 2'
	aibox undo 2 --yes
	cd ../app
	aibox undo --yes
	equals "$(cat a.txt ../other/{a,b}.txt | xargs)" 'a a 2'
}
