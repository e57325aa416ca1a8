#!/usr/bin/env bats
# How services/guest/agent.sh shares a file with its owner.

load ../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

wire() {
	bash -euc 'source "$AIBOX_ROOT/services/guest/agent.sh"; "$@"' wire "$@"
}

@test "a section comes, changes and goes, and the owner's text stays" {
	echo 'mine, before' >notes.md
	echo 'first & $(more)' >source
	wire put_section ./notes.md topic source
	contains "$(<notes.md)" 'first & $(more)'
	echo 'mine, after' >>notes.md

	echo second >source
	wire put_section ./notes.md topic source
	equals "$(grep -v '^<!--' notes.md | grep .)" $'mine, before\nsecond\nmine, after'

	wire put_section ./notes.md topic missing
	equals "$(<notes.md)" $'mine, before\n\nmine, after'
}

@test "a file that held only our section goes with it, and a link stays a link" {
	echo text >source
	wire put_section ./only.md topic source
	wire put_section ./only.md topic missing
	[[ ! -e only.md ]]

	echo mine >real.md
	ln -s real.md link.md
	wire put_section ./link.md topic source
	[[ -L link.md ]]
	contains "$(<real.md)" text
}

@test "defaults fill gaps, follow our changes, and leave with us" {
	echo '{"theme": "mine", "permissions": {"deny": ["x"]}, "thinking": false}' >s.json
	wire put_defaults ./s.json '{"theme":"ours","model":"a","permissions":{"mode":"free"},"thinking":true}'
	equals "$(jq -cS . s.json)" '{"model":"a","permissions":{"deny":["x"],"mode":"free"},"theme":"mine","thinking":false}'

	wire put_defaults ./s.json '{"theme":"ours","model":"b"}'
	equals "$(jq -cS . s.json)" '{"model":"b","permissions":{"deny":["x"]},"theme":"mine","thinking":false}'

	wire put_defaults ./s.json '{}'
	equals "$(jq -cS . s.json)" '{"permissions":{"deny":["x"]},"theme":"mine","thinking":false}'
}

@test "a default that the owner changed is the owner's from then on" {
	wire put_defaults ./s.json '{"model":"a"}'
	echo '{"model": "mine"}' >s.json
	wire put_defaults ./s.json '{"model":"b"}'
	wire put_defaults ./s.json '{}'
	equals "$(jq -c . s.json)" '{"model":"mine"}'
}

@test "a settings file that is not a JSON object is named and left alone" {
	for text in '{"half": ' '[1]' ' ' '{} {}'; do
		echo "$text" >s.json
		run -0 wire put_defaults ./s.json '{"model":"a"}'
		contains "$output" './s.json is not a JSON object'
		equals "$(<s.json)" "$text"
	done
}
