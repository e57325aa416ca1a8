# Random changes among a few names, so that files, folders and links keep taking each other's places.

# bats file_tags=slow

load ../support/common
load ../support/snapshot

setup() {
	given_home
	given_stopped_box 'snapshots: {skip: []}'
	RANDOM=${SEED:-1}
}

teardown() {
	remove_stopped_box
}

# scramble SEED COUNT: a change that does not fit what is there simply fails.
scramble() {
	local names=(a b $'c\n' a.b) modes=(700 755 500 600 000) path other count
	RANDOM=$1
	for ((count = 0; count < $2; count++)); do
		other=${path-a} path=${names[RANDOM % 4]}
		while ((RANDOM % 2)); do path+=/${names[RANDOM % 4]}; done
		case $((RANDOM % 10)) in
		0 | 1) rm -rf "$path" && mkdir -p "$path" ;;
		2 | 3) echo $((RANDOM % 3)) >"$path" && touch -d 2020-01-01 "$path" ;;
		4) rm -rf "$path" && echo $((RANDOM % 3)) >"$path" ;;
		5) rm -rf "$path" ;;
		6) ln -sfT "nowhere-$((RANDOM % 2))/x" "$path" ;;
		7) mv -T "$other" "$path" ;;
		8) chmod "${modes[RANDOM % 5]}" "$path" ;;
		9) ln -fT "$other" "$path" ;;
		esac 2>/dev/null || true
	done
}

@test "every revert gives exactly the snapshot's state, and loses none" {
	local -A states=()
	local names=() round name
	for ((round = 1; round <= 20; round++)); do
		(scramble "$((${SEED:-1} * 1000 + round))" 25)
		states[s$round]=$(fingerprint)
		aibox snapshot create "s$round"
		names+=("s$round")
		(scramble "$((${SEED:-1} * 1000 + 500 + round))" 25)
		before=$(fingerprint)
		name=${names[RANDOM % ${#names[@]}]}
		saved=$(aibox snapshot revert "$name" --yes --json | jq -r .saved_as)
		equals "$(fingerprint)" "${states[$name]}"
		states[$saved]=$before
		names+=("$saved")
	done
	(($(printf '%s\0' "${states[@]}" | sort -zu | tr -cd '\0' | wc -c) > 30))
}

@test "an undo gives the state before the run, and undoing an undo loses no later edit" {
	export -f scramble
	for ((round = 1; round <= 15; round++)); do
		seed=$((${SEED:-1} * 1000 + round))
		(scramble "$seed" 25)
		before=$(content)
		agent_run . "scramble $((seed + 100)) 20; echo $round >marker"
		if ((round % 2)); then (scramble "$((seed + 200))" 10); fi
		after=$(content)
		undo=$(aibox undo --yes --json | jq .saved_as)
		((round % 2)) || equals "$(content)" "$before"
		aibox undo "$undo" --yes
		equals "$(content)" "$after"
	done
}
