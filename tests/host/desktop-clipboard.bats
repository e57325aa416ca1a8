#!/usr/bin/env bats
# When a guest gets an image from the clipboard, and when it gets nothing.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/paste

setup() {
	given_paste_box
}

teardown() {
	remove_paste_box
}

@test "Ctrl+V in each encoding gives the guest one image, and pasted text gives it none" {
	given_picture
	given_session
	equals "$(raw_answer)" ''
	run -1 ask "$AS_CLAUDE_ASKS"
	contains "$output" "$NO_OFFER"

	terminal set-buffer $'some\026text\e[118;5u'
	sent paste-buffer
	equals "$(raw_answer)" ''
	sent send-keys -l $'\e[200~\026\e[201~'
	equals "$(raw_answer)" ''

	local keys
	for keys in $'\026' $'\e[118;5u' $'\e[27;5;118~'; do
		pastes "$keys"
		equals "$(<"$GUEST/typed")" "$keys"
		equals "$(raw_answer)" ''
		run -1 ask "$AS_CLAUDE_ASKS"
	done
	pastes $'\026' 'wl-paste --list-types && wl-paste --type image/png >got'
}

@test "an offer ends after 5 seconds, even if the relay was stopped meanwhile" {
	local relay answer
	given_picture
	given_session
	pastes
	relay=$(pgrep -P "$(cut -d ' ' -f 1 "$BOX_RUN"/sessions/*.pid)" -x aibox-terminal)
	sent send-keys C-v
	kill -STOP "$relay"
	guest 'cat </dev/tcp/127.0.0.1/3132' >answer 3>&- &
	answer=$!
	# The time itself is what is tested, and any longer will do.
	sleep 5
	kill -CONT "$relay"
	wait "$answer"
	[[ ! -s answer && ! -e $BOX_RUN/doors/clipboard.sock ]]
}

@test "text never passes, even when it is called an image" {
	given_picture
	given_session
	local type
	for type in UTF8_STRING image/png; do
		copy "$type" text
		eventually 60 answers $'\026' 'cat </dev/tcp/127.0.0.1/3132' "none the host's clipboard holds no image"
	done
	run -1 ask 'xclip -selection clipboard -o'
	contains "$output" 'only images'
	run -1 ask 'echo x | xclip -selection clipboard'
	contains "$output" 'no terminal on which to ask'
}

@test "clipboard: false holds at once in an open session" {
	given_picture
	given_session
	# An edit by hand leaves the forward in place.
	given_box_config default 'clipboard: false'
	eventually 60 answers $'\026' "$AS_CLAUDE_ASKS" 'aibox config set clipboard true'
	aibox config set clipboard true
	pastes
	aibox config set clipboard false
	answers $'\026' "$AS_CLAUDE_ASKS" 'this box has no image paste'
}

# attach [NOTICE COMMAND...]: the part of "aibox run" that is on the terminal.
attach() {
	terminal_start "${HOST[@]}" bash -c "$(declare -f in_library)"'; in_library "$@"' bash session/agents \
		'session_begin agent; agent_register one bash /home/agent run; agent_attach one /home/agent "$@"' "$@"
}

# What is typed before it has attached may be lost.
await_agent() {
	: >"$GUEST/typed"
	is_heard() { terminal send-keys x && [[ -s $GUEST/typed ]]; }
	eventually 60 is_heard
}

@test "an agent gets images after its link returns, and after reattaching from another display" {
	given_picture
	guest 'mkdir /run/aibox/agents'
	attach '' bash
	record_keys
	kill -9 "$(recorded_pid tunnel/master)"
	terminal_shows Reattaching
	await_agent
	pastes

	terminal_stop
	remove_display
	make_png picture.png 20
	given_picture
	attach
	await_agent
	pastes
}

@test "exec offers no image" {
	given_picture
	terminal_start "${HOST[@]}" "$AIBOX_ROOT/aibox" exec -t bash
	record_keys
	answers $'\026' "$AS_CLAUDE_ASKS" "$NO_OFFER"
}

@test "a host with no clipboard tool or no display says so, at once and when the session ends" {
	local hide='mount --bind /dev/null /usr/bin/xclip && mount --bind /dev/null /usr/bin/wl-paste'
	"${HOST_ADMIN[@]}" sh -c "$hide"
	local cases=(DISPLAY=:7 'install its package xclip' WAYLAND_DISPLAY=w 'install its package wl-clipboard'
		DISPLAY= 'this terminal has no DISPLAY')
	set -- "${cases[@]}"
	while (($#)); do
		given_session env "$1"
		eventually 60 answers $'\026' "$AS_CLAUDE_ASKS" "$2"
		terminal_shows "$2"
		kill "$(cut -d ' ' -f 1 "$BOX_RUN"/sessions/*.pid)"
		terminal_shows 'no image was pasted'
		terminal_shows 'ended with'
		terminal_stop
		shift 2
	done
}
