#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; some quoted code is for another shell.

load ../support/link

setup() { given_host; }
teardown() { remove_host; }

@test "a service is added, edited and removed on a live link, and the dot is the guest's own" {
	given_linked_box default
	local master
	master=$(recorded_pid tunnel/master)

	run -0 --separate-stderr aibox service add app 8080:80
	equals "$output" http://127.0.0.1:8080
	equals "$(service_field app '[.state, .url, .host_port, .guest_port, .lan]')" '["down","http://127.0.0.1:8080",8080,80,null]'

	given_guest_server 3000 four
	given_guest_server 3006 six 6
	aibox service edit app 3000
	aibox service add six 3006
	greets 3000 four
	greets 3006 six
	run -1 host_listens 127.0.0.1:8080
	equals "$(aibox status --json | jq -c '[.services[].state]')" '["up","up"]'
	contains "$(aibox status)" '● http://127.0.0.1:3000'

	aibox service remove app
	run -1 host_listens 127.0.0.1:3000
	greets 3006 six
	equals "$(recorded_pid tunnel/master)" "$master"
}

@test "a busy port is named once, has no URL, harms no other forward, and is taken up when it comes free" {
	given_host_server 3000
	local stranger=$!
	given_guest default 'services: {app: {port: 3000}, other: {port: 3001}}'

	run -0 --separate-stderr aibox tunnel start
	contains "$stderr" "port 3000 on the host is taken by another program, so service 'app' is not forwarded"
	contains "$stderr" 'aibox service edit app 3002:3000'
	given_guest_server 3001 other
	greets 3001 other
	equals "$(service_field app '[.state, .url]')" '["blocked",null]'
	equals "$(aibox tunnel status --json | jq -c '[.forwards[] | select(.state == "blocked").from]')" '["host 127.0.0.1:3000"]'

	run -0 --separate-stderr aibox config set clipboard false
	equals "$stderr" ''

	kill "$stranger"
	wait "$stranger" || true
	aibox config set clipboard true
	equals "$(service_field app .url)" '"http://127.0.0.1:3000"'
}

@test "a port that cannot be had is refused with a free one, and nothing is saved" {
	given_box_config default
	given_box_config other 'services: {theirs: {port: 3000}}'
	given_host_server 3001

	run -1 aibox service add app 3000
	contains "$output" "port 3000 on the host is taken by service 'theirs' of box 'other'"
	contains "$output" 'aibox service add app 3002:3000'
	run -1 aibox service add app 3001
	contains "$output" 'is taken by another program'
	run -1 aibox service add app 8790
	contains "$output" "is kept for aibox's console"
	run -1 aibox service add app 80
	contains "$output" 'is reserved for root'
	contains "$output" 'app 8080:80'
	equals "$(aibox service list --json)" '[]'

	aibox service add app 3002:3000
	equals "$(service_field app '[.state, .url]')" '["off",null]'
}

@test "the console's ports are not forwarded, even from the settings" {
	given_guest default 'services: {app: {port: 8787}, other: {port: 8797}}'
	run -0 aibox tunnel start
	contains "$output" "port 8787 on the host is kept for aibox's console"
	run -1 host_listens 127.0.0.1:8787
	host_listens 127.0.0.1:8797
}

@test "a second box gets ports and passwords of its own, and the first keeps its port while it is off" {
	given_box_config default 'harnesses: [opencode, vscode-server]'
	given_box_config second 'harnesses: [opencode]'
	given_host_server 4097

	local first second
	first=$(aibox service password opencode)
	second=$(aibox -b second service password opencode)
	[[ $first =~ ^[0-9a-f]{32}$ && $first != "$second" ]]
	equals "$(aibox service password opencode)" "$first"
	equals "$(service_field opencode .host_port) $(AIBOX_BOX=second service_field opencode .host_port)" '4096 4098'
	lacks "$(aibox status --json && aibox status)" "$first"
	[[ $(aibox service password opencode --renew) != "$first" ]]
	equals "$(service_field opencode .host_port)" 4096
}

@test "the settings of a harness that was removed leave no forward without a password" {
	given_box_config default 'harnesses: [dsh]' 'services: {dsh: {port: 3080, lan: true}}'
	equals "$(service_field dsh .built_in)" true
	aibox config remove harnesses dsh
	equals "$(aibox service list --json)" '[]'
}

@test "a shell's forward lasts as long as the shell, and can become a service meanwhile" {
	given_linked_box default
	given_guest_server 3000 hello
	mkfifo input
	start bash -c 'exec "$@" <input' shell "${HOST[@]}" bash -c "$(declare -f in_library); in_library session/sessions \
		'config_load; session_begin test; session_forward 3000 3001:3000; read -r _ || true; session_end'"
	local shell=$! writer
	exec {writer}>input
	eventually 10 greets 3001 hello
	aibox service add app 3000
	exec {writer}>&-
	wait "$shell"
	run -1 host_listens 127.0.0.1:3001
	greets 3000 hello
}

@test "when the master dies every forward returns, even with the settings half edited" {
	given_linked_box default 'services: {app: {port: 3000}}'
	given_guest_server 3000 hello
	local master
	master=$(recorded_pid tunnel/master)
	echo 'memory: [' >>.config/aibox/boxes/default.yaml
	kill -KILL "$master"
	eventually 5 test ! -e "/proc/$master"
	eventually 20 greets 3000 hello
	contains "$(aibox tunnel logs)" 'its forwards stay as they were'
}

@test "fifty services cost the guest one question" {
	given_linked_box default "services: {$(for port in {3001..3050}; do printf 's%s: {port: %s}, ' "$port" "$port"; done)}"
	given_guest_server 3050 hello
	guest "echo 'echo >>~/sessions' >~/on-session"
	equals "$(aibox status --json | jq -c '.services | group_by(.state) | map([.[0].state, length])')" '[["down",49],["up",1]]'
	equals "$(wc -l <"$BATS_TEST_TMPDIR/default-home/sessions")" 1
}

@test "a guest that babbles or stays silent gives 'unknown', and none of its text" {
	given_linked_box default 'services: {app: {port: 3000}}'
	echo "yes 'unit \$(touch ran) up\"'" >"$BATS_TEST_TMPDIR/default-home/on-session"
	equals "$(service_field app .state)" '"unknown"'
	[[ ! -e ran ]]
	echo 'sleep 100' >"$BATS_TEST_TMPDIR/default-home/on-session"
	run -0 host_library 'settings/read ports/service-state' 'config_load; SERVICE_PROBE_SECONDS=1; services_text'
	contains "$output" 'the guest did not answer'
}

@test "the tunnel stops and starts by hand, and never boots a box" {
	given_linked_box default 'services: {app: {port: 3000}}'
	aibox tunnel stop
	run -1 host_listens 127.0.0.1:3000
	equals "$(aibox tunnel status --json | jq -c '[.state, .forwards]')" '["stopped",[]]'
	aibox tunnel restart
	host_listens 127.0.0.1:3000

	given_box_config off
	run -1 aibox -b off tunnel start
	contains "$output" "box 'off' is not running"
}
