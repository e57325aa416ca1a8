#!/usr/bin/env bats
# aibox key and aibox login, and who pays.

load ../support/common

KEY=sk-ant-api03-made-up
TOKEN=sk-ant-oat01-made-up

setup() {
	given_home
	KEYS=$HOME/.local/share/aibox/keys
}

teardown() {
	remove_home
}

saved() {
	tail -n +2 "$KEYS/$1"
}

# Prints the payer, the files that a guest gets, and the hosts that the proxy must refuse.
arrangement() {
	in_library 'keys/payer keys/keys.guest' 'config_load "$GLOBAL_CONFIG" ""; folder=$(mktemp -d -p .); keys_guest_settings "$folder"
		payer_of payer anthropic claude; echo $payer $(cat "$folder"/*) $(keys_brokered_hosts)'
}

@test "key set saves a pasted key for the user alone, and no listing shows it" {
	run -0 --separate-stderr aibox key set anthropic <<<$'\xef\xbb\xbf '"$KEY"$' \r\n'
	equals "$output" ''
	equals "$(saved anthropic)" "$KEY"
	equals "$(stat -c %a "$KEYS" "$KEYS/anthropic" | xargs)" '700 600'

	run -0 aibox key list
	contains "$output" 'anthropic  saved'
	lacks "$output" "$KEY"
	run -0 aibox key list --json
	equals "$(jq -c '[.providers[].source, .claude]' <<<"$output")" '["key","none","none",{"subscription":false,"payer":"key"}]'
	lacks "$output" "$KEY"

	aibox key remove anthropic
	run -1 aibox key remove anthropic
	contains "$output" 'no key is set for anthropic'
}

@test "the prompt does not show the key" {
	mkfifo typed
	script -qefc "'$AIBOX_ROOT/aibox' key set openai" screen <typed >/dev/null 3>&- &
	{ eventually 10 grep -sq 'stays hidden' screen && echo "$KEY" && wait $!; } >typed

	equals "$(saved openai)" "$KEY"
	lacks "$(<screen)" "$KEY"
}

@test "what is not a key is refused, and the old key stays" {
	aibox key set anthropic <<<"$KEY"
	local input
	for input in '' 'two words' $'line\nX-Other: header' 'clé' "$(printf '%04001d' 0)" "$TOKEN"; do
		run -1 aibox key set anthropic <<<"$input"
		contains "$output" 'nothing was saved'
	done
	for input in false true 'echo two words' 'echo key; exit 3'; do
		run -1 aibox key set anthropic --command "$input"
		contains "$output" 'nothing was saved'
	done
	run -1 aibox login claude <<<"$KEY"
	contains "$output" 'aibox key set anthropic'

	equals "$(ls "$KEYS") $(saved anthropic)" "anthropic $KEY"
}

@test "bad usage is named, and a secret typed as an argument is not repeated" {
	local words
	for words in "key set anthropic $KEY" "key $KEY" "login claude $TOKEN" 'key set' 'key set ../x' 'key set openai --json' \
		'key list --command x' 'login' 'login claude --use nobody' 'login claude --remove --use key'; do
		# shellcheck disable=SC2086 # Several words.
		run -2 aibox $words </dev/null
		lacks "$output" made-up
	done
	run -1 aibox key set antropic <<<"$KEY"
	contains "$output" "did you mean 'anthropic'?"
	[[ ! -e $KEYS ]]
}

@test "a key's command never runs a program that a guest could have put on the PATH" {
	mkdir -p share/.venv/bin notes bin
	ln -s share/.venv/bin link
	given_box_config other "share: $HOME/share" "mounts: [{host: $HOME/notes, writable: true}]"
	printf '#!/bin/sh\ntouch ~/planted; echo key\n' | tee {share/.venv/bin,notes}/vault >/dev/null
	printf '#!/bin/sh\ntouch ~/own; echo key\n' >bin/vault
	chmod +x {share/.venv/bin,notes,bin}/vault

	PATH=$HOME/share/.venv/bin:$HOME/link:$HOME/notes:${HOME#/}/notes:$HOME/bin:$PATH aibox key set openai --command vault

	[[ -e own && ! -e planted ]]
	equals "$(saved openai)" vault
}

@test "the payer changes only on request, and a guest gets the token only while the subscription pays" {
	equals "$(arrangement)" guest
	aibox login claude <<<"$TOKEN"
	equals "$(arrangement)" "subscription $TOKEN"

	run -0 aibox key set anthropic <<<"$KEY"
	contains "$output" 'aibox login claude --use key'
	equals "$(arrangement)" "subscription anthropic $TOKEN"

	aibox login claude --use key
	aibox login claude <<<"$TOKEN"
	equals "$(arrangement)" 'key anthropic api.anthropic.com:443'

	run -0 aibox key remove anthropic
	contains "$output" 'runs on the subscription'
	aibox login claude --remove
	equals "$(arrangement)" guest
	run -1 aibox login claude --use subscription
	contains "$output" 'no subscription token is saved'
}

@test "the notice at launch names the payer, and points out a change once" {
	given_box_config default 'providers: {anthropic: {daily-tokens: 5M}}'
	notice() {
		in_library keys/payer 'config_load; payer_choose anthropic "$1"; echo "$PAYER_NOTICE"' "$1"
	}
	aibox key set anthropic <<<"$KEY"
	equals "$(notice claude)" 'Your anthropic API key pays, and stays on the host (0 of 5,000,000 tokens today).'

	aibox login claude <<<"$TOKEN"

	contains "$(notice claude)" 'Changed: last time the API key paid. Your Claude subscription pays.'
	lacks "$(notice claude)" Changed
	contains "$(notice opencode)" 'API key pays'
}

@test "a damaged key, token or choice of payer is named, with the command that replaces it" {
	local keys=$HOME/.local/share/aibox/keys
	aibox key set anthropic <<<sk-made-up
	aibox login claude <<<made-up-token
	run -0 aibox key list
	lacks "$output" damaged

	truncate -s 5 "$keys"/{anthropic,claude.payer,claude.login}
	run -0 in_library keys/payer 'config_load; payer_choose anthropic claude'
	contains "$output" "$keys/claude.payer is damaged"
	contains "$output" "$keys/anthropic is damaged"
	contains "$output" 'aibox key set anthropic'
	run -1 in_library keys/store 'login_token claude'
	contains "$output" "$keys/claude.login is damaged"
}
