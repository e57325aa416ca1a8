#!/usr/bin/env bats
# The terminal relay, in tmux, with real ssh and sshd and no VM.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/link
load ../support/terminal

setup() {
	given_host
	given_linked_box default
	GUEST=$BATS_TEST_TMPDIR/default-home
	AIBOX=("${HOST[@]}" "$AIBOX_ROOT/aibox")
}

teardown() {
	terminal_stop
	remove_host
}

# watched COMMAND...: in a terminal, and then says whether that has its modes back.
watched() {
	terminal_start bash -c 'stty erase ^H; before=$(stty -g); "$@"; status=$?
		[[ $(stty -g) == "$before" ]] && echo "restored, with $status"' bash "$@"
}

session_pid() {
	cut -d ' ' -f 1 "$BOX_RUN"/sessions/*.pid
}

relay_pid() {
	pgrep -P "$(session_pid)" -x aibox-terminal
}

terminal_is() {
	[[ $(terminal display-message -p "$1") == "$2" ]]
}

is_raw() {
	[[ $(stty -a -F "$(terminal display-message -p '#{pane_tty}')") == *-icanon* ]]
}

all_ended() {
	local pid
	for pid; do has_ended "$pid" || return; done
}

@test "no session can set the clipboard of a terminal that lets other programs do so" {
	local words write='printf "\033]5"; sleep 0.1; printf "2;c;Z3Vlc3Q=\a"; printf "\033]52;c;Z3Vlc3Q=\a" >&2; printf "\033]2;titled\a"'
	for words in 'exec sh ./write' 'exec -t sh ./write' shell; do
		echo "$write" >"$GUEST/write"
		# shellcheck disable=SC2086 # Several words.
		terminal_start bash -c 'read -r; "$@"; echo over; read -r; printf "\033]52;c;aG9zdA==\a"' bash "${AIBOX[@]}" $words
		terminal set -s set-clipboard on
		terminal_type ''
		[[ $words != shell ]] || { eventually 60 is_raw && terminal_type 'sh ./write; exit'; }
		terminal_shows over
		terminal_is '#{pane_title}' titled
		equals "$(terminal list-buffers)" ''
		terminal_type ''
		terminal_shows 'ended with 0'
		equals "$(terminal show-buffer)" host
		terminal_stop
	done
}

@test "a session cannot read the clipboard of a terminal that tells other programs" {
	# Every terminal answers the second query, and in order.
	printf '%s\n' 'stty raw -echo; printf "\e]52;c;?\a\e[6n"; IFS= read -r -d R reply; printf %s "$reply" >reply' |
		tee "$GUEST/query" >query
	terminal_start bash -c 'read -r; "$@"; bash query' bash "${AIBOX[@]}" exec -t bash query
	terminal set -s set-clipboard on \; set-buffer secret
	terminal_type ''
	terminal_shows 'ended with 0'
	contains "$(<reply)" "$(printf secret | base64)"
	[[ $(<"$GUEST/reply") =~ ^$'\e'\[[0-9]+\;[0-9]+$ ]]
}

@test "output that is not for a terminal is not touched, and with no terminal there is no relay" {
	local query=$'\e]52;c;?\a'
	terminal_start bash -c '"$@" >out' bash "${AIBOX[@]}" exec sh -c 'printf %s "$1"; echo shown >&2; exit 7' sh "$query"
	terminal_shows 'ended with 7'
	terminal_shows shown
	equals "$(<out)" "$query"

	start "${AIBOX[@]}" exec sh -c 'touch began; sleep 60' >/dev/null 2>&1
	eventually 60 test -e "$GUEST/began"
	equals "$(ps -o comm= --ppid "$(session_pid)")" ssh
}

@test "keys, modes, sizes, long output and the status pass through" {
	echo 'stty -a | grep -o " erase = ^."; stty raw -echo; echo ready; head -c 256 >typed; stty -raw
		until [ "$(stty size)" = "20 70" ]; do sleep 0.1; done; seq 30000; exit 42' >"$GUEST/script"
	python3 -c 'open("bytes", "wb").write(bytes(range(256)))'
	watched "${AIBOX[@]}" exec -t sh script
	terminal_shows ready
	terminal_shows 'erase = ^H'
	eventually 60 is_raw
	terminal load-buffer bytes
	terminal paste-buffer -r
	eventually 60 cmp -s bytes "$GUEST/typed"
	terminal resize-window -x 70 -y 20
	terminal_shows $'29999\n30000\nrestored, with 42'
}

@test "Ctrl+C reaches the command, with a terminal of its own and without" {
	local option
	for option in -t --; do
		rm -f "$GUEST/interrupted"
		terminal_start bash -c 'trap : INT; "$@"' bash "${AIBOX[@]}" exec "$option" \
			sh -c 'trap "touch interrupted; exit" INT; echo ready; for i in $(seq 600); do sleep 0.1; done'
		terminal_shows ready
		[[ $option == -- ]] || eventually 60 is_raw
		terminal send-keys C-c
		eventually 60 test -e "$GUEST/interrupted"
		terminal_stop
	done
}

@test "the terminal is restored whichever process is ended" {
	local victim relay family
	for victim in 'TERM $(session_pid)' 'KILL $relay' 'KILL $(pgrep -P $relay -x ssh)' \
		'KILL $(pgrep -oP $relay -x aibox-terminal)' 'KILL $(recorded_pid tunnel/master)'; do
		watched "${AIBOX[@]}"
		eventually 60 is_raw
		terminal_type 'printf "\033[?1049h\033[?1000h\033[?25l"; sleep 60'
		eventually 60 terminal_is '#{alternate_on}#{mouse_any_flag}#{cursor_flag}' 110
		relay=$(relay_pid)
		mapfile -t family < <(pgrep -P "$relay")
		eval "kill -$victim"
		terminal_shows 'restored, with'
		equals "$victim $(terminal display-message -p '#{alternate_on}#{mouse_any_flag}#{cursor_flag}')" "$victim 001"
		eventually 60 all_ended "$relay" "${family[@]}"
		terminal_stop
	done
}

@test "a session that is suspended gives the terminal back, and takes it again" {
	local relay
	terminal_start bash -mc '"$@"; echo "status $?"' bash "${AIBOX[@]}"
	eventually 60 is_raw
	relay=$(relay_pid)
	kill -TSTP "$relay"
	is_stopped() { [[ $(ps -o stat= -p "$relay") == T* ]]; }
	eventually 60 is_stopped
	run ! is_raw
	kill -CONT "$relay"
	eventually 60 is_raw
	terminal_type 'exit 3'
	terminal_shows 'status 3'
}

@test "the relay is confined, and ends with its terminal even where nobody passes on the hangup" {
	local relay pumps pump
	terminal_start setsid -w "${AIBOX[@]}"
	eventually 60 is_raw
	echo 'trap "touch hung-up; exit" HUP; echo waiting; for i in $(seq 900); do sleep 0.1; done' >"$GUEST/script"
	terminal_type 'exec sh script'
	terminal_shows waiting
	relay=$(relay_pid)
	mapfile -t pumps < <(pgrep -P "$relay" -x aibox-terminal)
	equals "${#pumps[@]}" 2
	for pump in "${pumps[@]}"; do
		equals "$(awk '$1 == "Seccomp_filters:" { print $2 - 1 }' "/proc/$pump/status")" \
			"$(awk '$1 == "Seccomp_filters:" { print $2 }' "/proc/$relay/status")"
	done
	pumps+=("$(session_pid)" "$(pgrep -P "$relay" -x ssh)")
	terminal_stop
	eventually 60 all_ended "$relay" "${pumps[@]}"
	eventually 60 test -e "$GUEST/hung-up"
}
