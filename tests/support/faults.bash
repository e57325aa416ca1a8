# shellcheck shell=bash
# The faults of tests/soak, which tests/vm/box-faults.bats runs at a smaller size.

source "${BASH_SOURCE[0]%/*}/soak.bash"

# The box cannot go on without these, and the tunnel's supervisor is restarted only by systemd.
NEEDS_A_START='qemu-system|virtiofsd|^bwrap|host/(vm|tunnel) '

# kill_each PATTERN: each process whose role matches, in turn, with the box under load.
kill_each() {
	local roles role victims
	start_load
	roles=$(steady_roles)
	mapfile -t victims < <(grep -E "$1" <<<"$roles")
	((${#victims[@]} > 0))
	for role in "${victims[@]}"; do
		echo "killing: $role"
		eventually 10 kill_role "$role"
		if [[ $role =~ $NEEDS_A_START ]]; then
			status_is_true
			aibox start
			start_load
		fi
		eventually 120 box_works
		load_goes_on
		same_processes_as "$roles"
		no_record_is_lost
	done
}

# The tunnel's tick is missing for a moment now and then, and a helper may be running a command.
steady_roles() {
	local roles
	for _ in {1..30}; do
		roles=$(our_roles)
		sleep 0.7
		[[ $(our_roles) != "$roles" || $roles != *sleep* ]] || break
	done
	echo "$roles"
}

kill_role() {
	local pid
	pid=$(our_processes | ROLE=$1 awk 'substr($0, length($1) + 2) == ENVIRON["ROLE"] { print $1; exit }')
	[[ -n $pid ]] && kill -KILL "$pid" && eventually 10 has_ended "$pid"
}

# exec_at_once COUNT: none may end before all have begun, and each keeps its own input, output and status.
exec_at_once() {
	local number jobs=() status roles
	roles=$(steady_roles)
	in_box 'rm -rf /tmp/begun; mkdir /tmp/begun'
	for ((number = 1; number <= $1; number++)); do
		in_box ': >"/tmp/begun/$1"; for _ in {1..200}; do all=(/tmp/begun/*); ((${#all[@]} < $2)) || break; sleep 3; done
			read -r line; echo "$line of ${#all[@]}"; exit "$1"' "$number" "$1" <<<"input $number" >"$BATS_TEST_TMPDIR/exec.$number" &
		jobs[number]=$!
	done
	for number in "${!jobs[@]}"; do
		status=0
		wait "${jobs[number]}" || status=$?
		equals "$status: $(<"$BATS_TEST_TMPDIR/exec.$number")" "$number: input $number of $1"
	done
	same_processes_as "$roles"
	equals "$(find "$XDG_RUNTIME_DIR" -path '*/sessions/*')" ''
}

# at_once COMMAND...: each succeeds, or is refused with a message of ours.
at_once() {
	local words index jobs=() status said
	for ((index = 1; index <= $#; index++)); do
		read -ra words <<<"${!index}"
		aibox "${words[@]}" >"$BATS_TEST_TMPDIR/said.$index" 2>&1 </dev/null &
		jobs[index]=$!
	done
	for index in "${!jobs[@]}"; do
		status=0
		wait "${jobs[index]}" || status=$?
		said=$(<"$BATS_TEST_TMPDIR/said.$index")
		echo "aibox ${!index}: $status: $said"
		[[ $said != *': line '[0-9]* && $said != *'No such file'* ]]
		((status == 0)) || contains "$said" 'aibox: '
	done
}

# flood SECONDS: a guest floods the link, its console and the proxy, while the user goes on working.
flood() {
	local roles floods=() log
	roles=$(steady_roles)
	aibox exec timeout "$1" cat /dev/zero >/dev/null &
	floods+=($!)
	as_box_root 'timeout "$1" yes "$(printf "\e]0;flood\a%0200d" 0)" >/dev/ttyS0' "$1" &
	floods+=($!)
	in_box 'timeout "$1" curl -s --parallel --parallel-max 100 "http://flood-[1-1000000].example.org/" >/dev/null' "$1" &
	floods+=($!)
	in_box 'ulimit -n 4096; timeout "$1" bash -c "for n in {1..1500}; do exec {idle}<>/dev/tcp/127.0.0.1/3128; done; sleep 600"' "$1" &
	floods+=($!)
	eventually 120 floods_have_arrived
	status_is_true
	for log in "${floods[@]}"; do wait "$log" || (($? == 124)); done

	eventually 120 box_works
	same_processes_as "$roles"
	lacks "$(aibox logs console)" $'\e'
	equals "$(find "$HOME/.local/state" -type f -size +10M)" ''
}

floods_have_arrived() {
	[[ $(aibox logs console) == *flood* && $(aibox net log --last 100) == *flood-* ]]
}
