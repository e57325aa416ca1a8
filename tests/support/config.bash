# shellcheck shell=bash disable=SC2034,SC2154 # For the bats files; bats sets $stderr.
# Shared by the tests of aibox config.

load ../support/common

setup() {
	given_home
	given_box_config default
	GLOBAL=$HOME/.config/aibox/config.yaml
	FILE=$HOME/.config/aibox/boxes/default.yaml
}

teardown() { remove_home; }

# refused MESSAGE ARGUMENT...: aibox config fails with that message, and changes no file.
refused() {
	local before
	before=$(grep -Rs '' "$HOME/.config" | cksum)
	run -1 --separate-stderr aibox config "${@:2}"
	contains "$stderr" "$1"
	equals "$output" ''
	equals "$(grep -Rs '' "$HOME/.config" | cksum)" "$before"
}

# setting KEY EXPECTED: a list's items are expected with spaces between them.
setting() {
	local value
	value=$(aibox config get "$1")
	equals "${value//$'\n'/ }" "$2"
}

# holds FILE LINE...
holds() {
	diff <(printf '%s\n' "${@:2}") "$1"
}
