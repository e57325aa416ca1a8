#!/usr/bin/env bats

load ../support/common

setup() {
	given_home
	given_box_config default
	DATA=$HOME/.local/share/aibox
}

teardown() {
	remove_home
}

given_kernel() {
	mkdir -p "$1"
	printf '{"boot": {"package_version": "%s"}}\n' "$2" >"$1/manifest.json"
}

# boots IMAGE [finished]: the version that a start would boot.
boots() {
	in_library image/kernel 'kernel_choose folder "$1"; kernel_version "$folder"; [[ -z ${2-} ]] || kernel_confirm' "$@"
}

@test "bad targets are refused before anything starts" {
	run -2 aibox update
	contains "$output" 'name what to update'
	run -2 aibox update os cluade
	contains "$output" "did you mean 'claude'?"
	run -2 aibox update 'claude@1; reboot'
	contains "$output" 'is not a version'
	run -2 aibox update os@13
	contains "$output" 'only a harness takes a version'
	run -1 aibox update codex
	contains "$output" 'add it: aibox setup codex'
	[[ ! -e $DATA/boxes ]]
}

@test "versions compare by number, and a release follows its candidates" {
	in_library base/versions 'while read -r newer older; do
		version_is_newer "$newer" "$older" && ! version_is_newer "$older" "$newer" && ! version_is_newer "$newer" "$newer" ||
			die "$newer $older"
	done' <<-'END'
		2.1.100 2.1.99
		0.1.0 0.1.0-rc.8
		0.1.0-rc.10 0.1.0-rc.8
		6.12.100-1 6.12.99-2
		26.1.5+dfsg1-9+deb13u1 26.1.5+dfsg1-9
	END
}

@test "a new kernel is kept once it has booted, and dropped if it never does" {
	given_kernel "$DATA/images/old" 6.1-1
	given_kernel "$DATA/images/new" 6.9-1
	given_kernel "$DATA/boxes/default/kernel.next" 6.2-1
	equals "$(boots old finished)" 6.2-1
	equals "$(boots old finished)" 6.2-1

	given_kernel "$DATA/boxes/default/kernel.next" 6.3-1
	equals "$(boots old)" 6.3-1
	run -0 boots old finished
	contains "$output" 'the box is back on 6.2-1'
	equals "${lines[-1]}" 6.2-1

	given_kernel "$DATA/boxes/default/kernel.next" 6.3-1
	equals "$(boots new finished)" 6.9-1
}

@test "of what a guest answers, only versions of the targets that were asked for are kept" {
	printf '%s\n' 'claude 2.0.0 2.1.0' $'codex \e[2J 1.0;id' 'os 13.1 13.1 a[$(touch ran)]' 'dsh 1 2' 'a[$(touch ran)] 1 2' >answer
	run -0 in_library install/updates 'link_run() { cat answer; }; updates_ask_guest os claude codex
		echo "${INSTALLED[claude]} ${AVAILABLE[claude]} ${#INSTALLED[@]} ${#AVAILABLE[@]} [$OS_PACKAGES]"'
	equals "$output" '2.0.0 2.1.0 2 2 []'
	[[ ! -e ran ]]
}
