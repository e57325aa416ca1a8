#!/usr/bin/env bats
# shellcheck disable=SC2016 # The odd names are meant as text.

load ../support/common

setup() {
	given_home
	given_box_config default 'harnesses: [opencode]' 'services: {vite: {port: 5173}}'
}

teardown() { remove_home; }

# refused STATUS MESSAGE ARGUMENT...
refused() {
	run "-$1" aibox "${@:3}"
	contains "$output" "$2"
}

@test "bad usage of the service, tunnel and editor commands is named" {
	refused 2 'needs a name and a port' service add app
	refused 2 'ports go up to 65535' service add app 65536
	refused 2 'is not PORT or HOST_PORT:GUEST_PORT' service add app 08080
	refused 2 'is not a name' service add 'a[$(touch ran)]' 3000
	refused 2 'is not a number of lines' service logs opencode -n '1;id'
	refused 2 "did you mean 'restart'?" tunnel restrat
	refused 2 'needs the name of a service' tunnel lan on
	refused 2 'choose one of' tunnel lan on vite --timeout 1h --permanent
	refused 2 'is not a time span' tunnel lan on vite --timeout soon
	refused 2 'goes with --browser' vscode --no-open
	[[ ! -e ran ]]
}

@test "a command that does not fit the service says what does" {
	refused 1 "did you mean 'vite'?" service remove vitr
	refused 1 'has no service' service remove '../$(touch ran)'
	refused 1 'aibox service edit vite 3000' service add vite 3000
	refused 1 'aibox setup dsh' service add dsh 3000
	refused 1 'aibox config remove harnesses opencode' service remove opencode
	refused 1 "only the host's port" service edit opencode 5000:5001
	refused 1 'has no password for it' service password vite
	refused 1 'is not running' service restart opencode
	refused 1 'is not running' tunnel lan on opencode
	[[ ! -e ran ]]
}

@test "a service of all boxes is removed where it was set" {
	aibox config set --global services.shared.port 3000
	refused 1 'aibox config unset --global services.shared' service remove shared
	aibox service remove vite
	equals "$(aibox service list --json | jq -c 'map(.name)')" '["opencode","shared"]'
}
