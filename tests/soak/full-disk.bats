#!/usr/bin/env bats
# The whole home, share and disks included, is a small file system that fills up.

load ../support/faults

setup() {
	given_soak_home
	start unshare --map-root-user --mount bash -ec 'mount -t tmpfs -o size=512M,mode=700 small "$HOME"
		mkdir -p "$HOME/.local/share/aibox/images"
		mount --bind "$AIBOX_TEST_IMAGES" "$HOME/.local/share/aibox/images"
		exec unshare --map-user="$0" --map-group="$1" --mount sleep 3600' "$(id -u)" "$(id -g)"
	eventually 10 grep -qx sleep "/proc/$!/comm"
	ENTER=(nsenter --target "$!" --user --mount --preserve-credentials)
	given_origin
	given_soak_box default
}

teardown() {
	remove_box_home
	end_started
}

fill_disk() {
	run -1 "${ENTER[@]}" dd if=/dev/zero of="$HOME/filler" bs=4k oflag=append conv=notrunc
}

free_disk() {
	"${ENTER[@]}" rm "$HOME/filler"
}

state_is() {
	[[ $(aibox status --json | jq -r .state) == "$1" ]]
}

# names_the_disk WORD...: the command is refused in our words, which give the cause.
names_the_disk() {
	run -1 aibox "$@"
	contains "$output" 'aibox: '
	[[ $output == *full* || $output == *'No space left'* ]] || fail_with 'no cause in: %s\n' "$output"
}

@test "a full disk pauses a running box, refuses changes, and loses nothing" {
	local settings
	aibox start
	start_load
	settings=$(aibox config show --json)
	in_box 'setsid -f sh -c "until [ -e go ]; do sleep 1; done; yes | head -c 30M >~/large; sync ~/large; touch done" >/dev/null 2>&1 </dev/null'
	fill_disk
	"${ENTER[@]}" touch "$HOME/default/go"

	eventually 120 state_is paused
	run -1 aibox status --check
	contains "$(aibox status)" full
	names_the_disk exec true
	names_the_disk start
	names_the_disk snapshot create
	names_the_disk net allow other.example.org
	equals "$(aibox config show --json)" "$settings"

	free_disk
	aibox start
	eventually 120 "${ENTER[@]}" test -e "$HOME/default/done"
	equals "$(in_box 'cksum <~/large')" "$(yes | head -c 30M | cksum)"
	box_works
	no_record_is_lost
	ends_cleanly

	fill_disk
	names_the_disk start
	status_is_true
	nothing_is_left
	free_disk
	aibox start
	no_record_is_lost
	ends_cleanly
}
