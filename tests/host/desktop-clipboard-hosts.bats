#!/usr/bin/env bats
# Image paste on Wayland, and at its limit of size.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/paste

setup() {
	given_paste_box
}

teardown() {
	remove_paste_box
}

wayland_holds() {
	timeout 20 wl-paste --no-newline --type "$1" | cmp -s - "$2"
}

@test "on Wayland an image passes and text does not" {
	echo 'xwayland disable' >sway.conf
	start env WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 \
		sway --config sway.conf >sway.log 2>&1
	export WAYLAND_DISPLAY=wayland-1
	eventually 60 test -S "$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY"
	start sh -c 'exec wl-copy --foreground --type image/png <picture.png'
	eventually 60 wayland_holds image/png picture.png
	given_session
	pastes

	start sh -c 'exec wl-copy --foreground --type text/plain <text'
	eventually 60 wayland_holds text/plain text
	eventually 60 answers $'\026' 'cat </dev/tcp/127.0.0.1/3132' "none the host's clipboard holds no image"
}

@test "an image of 32 MiB passes, and a larger one is refused aloud" {
	given_picture
	given_session
	truncate -s 32M picture.png
	copy image/png picture.png
	pastes
	truncate -s +1 picture.png
	copy image/png picture.png
	eventually 60 answers $'\026' "$AS_CLAUDE_ASKS" 'the image is over 32 MiB'
	terminal_shows 'the image is over 32 MiB'
}
