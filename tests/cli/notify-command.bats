#!/usr/bin/env bats
# The user's own program for notices, which no box may choose.
# shellcheck disable=SC2016 # For the library's shell.

load ../support/common
load ../support/notices

setup() {
	given_home
	mkdir -p share/bin
	given_box_config default "share: $HOME/share"
	given_notify_command 'echo "$PATH" >~/surroundings'
}

teardown() { remove_home; }

send() {
	in_library 'settings/read notify/send' 'config_load; notify_send "$1" "$2" AIBOX_EVENT=finished' "$@"
}

@test "it gets the text as data, and none of the share's programs" {
	PATH=$HOME/share/bin:/usr/bin send 'a title' '$(touch ~/ran); `touch ~/ran`'
	equals "$(jq -c '[.title, .body]' ~/told)" '["a title","$(touch ~/ran); `touch ~/ran`"]'
	equals "$(<~/surroundings)" /usr/bin
	[[ ! -e ~/ran ]]

	aibox config set notify-command none
	send again text
	told_of finished
}

@test "a program that a box could change or redirect is refused when it is set, and again when it is due" {
	cp own/tell share/tell
	ln -s "$HOME/own" share/way
	ln -s "$HOME/share/tell" own/link
	install /dev/stdin own/script <<<"#!$HOME/share/bin/python"
	local path
	for path in share/tell share/way/tell own/link own/script; do
		run -1 aibox config set notify-command "$path"
		contains "$output" "is reached through $HOME/share, where a guest can change it"
	done
	run -1 aibox config set notify-command "$HOME/own/tell --loud"
	contains "$output" 'with no arguments'
	run -1 aibox config set notify-command tell
	contains "$output" 'is not a path'

	given_box_config other "share: $HOME/own"
	run -0 send title body
	contains "$output" "is reached through $HOME/own"
	equals "$(<told)" ''
	run -1 aibox config check
	contains "$output" 'the notify-command'
}

@test "a box file neither carries it nor can set it" {
	aibox box export box.json
	lacks "$(<box.json)" notify
	mkdir second
	jq '.settings["notify-command"] = "/bin/true"' box.json >forged.json
	run -1 aibox box create second --from forged.json --share second --yes
	contains "$output" 'may not set: notify-command'
}
