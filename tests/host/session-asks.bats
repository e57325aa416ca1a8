#!/usr/bin/env bats
# A guest asks to open a page or to copy a text, and the user drops a file: in tmux, through the real link, with no VM.

load ../support/paste

setup() {
	given_paste_box
	printf '#!/bin/sh\necho "$1" >>"%s/opened"\n' "$HOME" >browser
	chmod +x browser
	export BROWSER=$HOME/browser
}

teardown() {
	remove_paste_box
}

# given_shell [LINE]: runs the line in the box, and then records what is typed.
given_shell() {
	terminal_start "${HOST[@]}" "$AIBOX_ROOT/aibox"
	terminal_type "PATH=/aibox/services/guest/desktop:\$PATH; clear; $1; stty raw -echo; : >typed; echo \$((6 * 7))x; cat >>typed"
	await_recording
}

# A session as "aibox run" makes it.
given_agent() {
	terminal_start "${HOST[@]}" bash -c "$(declare -f in_library); in_library \"\$@\"" session session/sessions \
		'session_begin agent; terminal_allow_paste; terminal_allow_drops
		session_ssh -tt "stty raw -echo; printf \"\\e[?2004h\"; : >typed; echo 42x; cat >>typed"'
	terminal_shows 42x
}

question_is_over() {
	! terminal_has 'Any letter' && ! terminal_has 'any letter'
}

show() {
	terminal send-keys C-y
	terminal_shows "$1"
}

# agree [CHECK...]: presses until the check passes, or the question is over. A press that comes too soon after the
# question, or after another press, does not count.
agree() {
	eventually 30 press_slowly "${@:-question_is_over}"
}

press_slowly() {
	sleep 1
	"$@" || { terminal send-keys C-y && sleep 0.5 && "$@"; }
}

decline() {
	terminal send-keys n
	eventually 30 question_is_over
}

drop() {
	terminal set-buffer -- "$1"
	terminal paste-buffer -p
}

@test "a page opens only after the user has seen its address and pressed the key again" {
	given_shell 'xdg-open "https://example.org/a?b=c"'
	terminal_shows 'the box asks to open a page'
	show 'The site is example.org.'
	terminal_shows 'https://example.org/a?b=c'
	[[ ! -e opened ]]
	agree
	eventually 30 test -s opened
	equals "$(<opened)" 'https://example.org/a?b=c'

	sent send-keys C-y
	equals "$(<"$GUEST/typed")" $'\031'
}

@test "a letter, a paste or a reply of the terminal is no yes, and the guest cannot draw over the question" {
	given_shell 'xdg-open https://example.org/; (until test -e go; do sleep 0.1; done; printf "\e[2JOVERDRAWN"; : >drawn) & true'
	show 'The site is'
	touch "$GUEST/go"
	eventually 30 test -e "$GUEST/drawn"
	sleep 1
	run -1 terminal_has OVERDRAWN
	terminal send-keys -l $'\e[?1;2$y'
	terminal send-keys -l $'\e[200~\031\e[201~'
	terminal_shows OVERDRAWN
	[[ ! -e opened ]]
}

@test "only a plain http or https address is offered" {
	local url
	for url in file:///etc/passwd https://bank.example@evil.example/ $'https://example.org/\e[2J' 'https://a.example\.b.example/'; do
		given_shell "printf '\\e]52;u;$(printf %s "$url" | base64 -w 0)\\a'"
		show 'no plain http or https address'
		agree
		terminal_stop
	done
	[[ ! -e opened ]]
}

@test "no other spelling of this computer is offered" {
	odd() { in_library session/asks 'for site; do if is_odd_local_site "$site"; then echo "$site"; fi; done' "$@" | xargs; }
	local spellings=(localhost LOCALHOST:03000 a.localhost:3000 localhost.:3000 127.1:3000 127.0.0.2:80 0x7f000001 2130706433 0177.0.0.1 0.0.0.0:80)
	equals "$(odd "${spellings[@]}" localhost:3000 127.0.0.1:3000 example.org 203.0.113.5:8443 localhost.example)" "${spellings[*]}"
}

@test "a login's way back to localhost leads to the box while the session lasts, and never to a program of the host's" {
	given_guest_server 1455 login
	given_shell 'xdg-open "https://auth.example/?redirect_uri=http%3A%2F%2Flocalhost%3A1455%2Fdone&x=1"'
	show 'Port 1455 of this computer will lead to the box'
	run -1 greets 1455 login
	agree
	eventually 30 test -s opened
	greets 1455 login
	equals "$(aibox status --json | jq -c .forwards)" '[{"host_port":1455,"guest_port":1455}]'
	terminal_stop
	eventually 30 eval '! host_listens 127.0.0.1:1455'

	rm opened
	given_host_server 9090
	given_shell 'xdg-open http://localhost:9090/admin/delete'
	show 'Port 9090'
	agree terminal_has 'port 9090 is taken on this computer'
	terminal_stop
	start "${HOST[@]}" socat 'TCP6-LISTEN:9091,bind=[::1]' SYSTEM:true
	eventually 5 host_listens '[::1]:9091'
	given_shell 'xdg-open http://localhost:9091/'
	show 'Port 9091'
	agree terminal_has 'port 9091 is taken on this computer'
	[[ ! -e opened ]]
}

@test "a text is copied once the user agrees, from xclip or an escape sequence, and not with control characters" {
	given_picture
	printf 'first\nsecond' >wanted
	given_shell 'printf "first\nsecond" | xclip -selection clipboard'
	show '| second'
	decline
	clipboard_holds image/png picture.png
	terminal_stop

	given_shell "printf '\\e]52;c;$(base64 -w 0 wanted)\\e\\\\'"
	show '(12 bytes)'
	agree
	eventually 30 clipboard_holds UTF8_STRING wanted
	terminal_stop

	given_shell 'printf "a\e[201~b" | wl-copy'
	show 'has control characters'
	terminal_stop
	given_shell '{ seq 12; printf hidden; } | wl-copy'
	show 'the rest is not shown'
	terminal_stop
	given_shell 'head -c 1100000 /dev/zero | tr "\0" a | wl-copy'
	show 'at most 1 MiB'
	clipboard_holds UTF8_STRING wanted
}

@test "a dropped file is handed over only after a question, in each form that terminals paste" {
	local form copy
	echo content >"my file's.txt"
	given_agent
	for form in "$HOME/my file's.txt" "'$HOME/my file'\\''s.txt' " "file://$HOME/my%20file%27s.txt"; do
		: >"$GUEST/typed"
		drop "$form"
		terminal_shows 'a copy of this file of yours'
		[[ ! -s $GUEST/typed ]]
		agree
		eventually 30 grep -q 201 "$GUEST/typed"
		copy=$(grep -ao '/tmp/aibox-dropped/[0-9a-f]*/my_file_s.txt' "$GUEST/typed")
		equals "$(guest "cat $copy; rm -r ${copy%/*}")" content
	done
}

@test "a declined, secret or large file arrives as its name alone, and other text without a question" {
	local file
	mkdir .ssh
	echo hunter2 | tee notes >.ssh/id_ed25519
	truncate -s 33M large
	given_agent
	for file in notes .ssh/id_ed25519 large; do
		: >"$GUEST/typed"
		drop "$HOME/$file"
		if [[ $file == notes ]]; then terminal_shows 'a copy of this file'; else terminal_shows 'gets only the name'; fi
		decline
		eventually 30 test -s "$GUEST/typed"
		equals "$(<"$GUEST/typed")" $'\e[200~'"$HOME/$file"$'\e[201~'
	done
	terminal set-buffer /no/such/file
	sent paste-buffer
	equals "$(<"$GUEST/typed")" /no/such/file
}

@test "status offers to forward a port on which the guest listens, until it is forwarded" {
	given_guest_server 5173 vite
	contains "$(aibox status)" 'port 5173; to reach it from here: aibox service add port-5173 5173'
	equals "$(aibox status --json | jq -c .listening)" '[5173]'
	aibox service add port-5173 5173
	equals "$(aibox status --json | jq -c .listening)" '[]'
}
