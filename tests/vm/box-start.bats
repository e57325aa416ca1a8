#!/usr/bin/env bats
# A start's steps overlap: libvirt starts while the domain is written, and the kernel boots while the guest's files are.

# bats file_tags=slow

load ../support/box

setup_file() {
	mkdir "$HOME/overlap"
	aibox box create overlap --share "$HOME/overlap"
	aibox -b overlap config set memory 1G
}

teardown_file() {
	aibox box remove overlap --yes
}

setup() {
	export AIBOX_BOX=overlap
	aibox shutdown --force
}

# start_with FUNCTION CODE: a start in which that code runs before that step.
start_with() {
	in_library 'box/boot box/lifecycle' 'box_paths overlap; eval "real_$(declare -f "$1")"; eval "$1() { $2; real_$1 \"\$@\"; }"
		box_start' "$1" "$2" 3>&-
}

nothing_runs() {
	[[ $(aibox status --json | jq -r .state) == stopped ]] && ! pgrep -f 'guest=aibox-overlap,|host/(vm|tunnel|door) overlap'
}

@test "no guest runs before the guard knows the share, and the guest waits for files that come late" {
	start_with guard_baseline '[[ -e $BOX_RUN/may-launch ]] || { sleep 5; process_gone launched; }'
	aibox shutdown
	start_with link_make_keys 'wait_until 60 process_alive qemu; sleep 20'
	equals "$(aibox exec hostname)" overlap
}

@test "a start that is killed before or after QEMU's launch leaves nothing running, and the next one works" {
	run -137 start_with domain_write 'kill -9 $$ "$BASHPID"'
	eventually 30 nothing_runs
	run -137 start_with link_make_keys 'wait_until 60 process_alive qemu; kill -9 $$ "$BASHPID"'
	eventually 30 nothing_runs
	run -137 start_with link_make_keys 'wait_until 60 process_alive qemu; kill -9 $$ "$BASHPID"'
	run -0 aibox start
	lacks "$output" 'power was cut'
	equals "$(aibox exec hostname)" overlap
}

@test "a step that fails after QEMU's launch gives its cause, and ends the VM" {
	run -1 start_with link_make_keys 'wait_until 60 process_alive qemu; die "no key today"'
	contains "$output" 'no key today'
	nothing_runs
}
