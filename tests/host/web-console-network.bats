#!/usr/bin/env bats
# What the console says of rules and blocked hosts: tests/browser/console-network.js.

load ../support/common
load ../support/snapshot
load ../support/web

teardown() {
	remove_console
	remove_stopped_box
}

@test "an allowed host leaves the inbox though it does not resolve, a brokered rule has no effect, and a rule is removed alone" {
	local log
	given_home
	given_stopped_box 'allow: [api.anthropic.com, "*.anthropic.com", twice.example]'
	aibox key set anthropic <<<sk-made-up
	aibox net allow twice.example --private --for 1h
	log=$HOME/.local/state/aibox/boxes/default/net/net.log
	mkdir -p "${log%/*}"
	printf "1\t$EPOCHSECONDS\t%s\tblocked\t%s\t443\tnot-listed\t0\t0\tnet allow %s\n" 1 nowhere.example{,} 2 wiki.company.example{,} >"$log"
	given_console --no-open

	in_browser console-network rules

	equals "$(aibox net list --json | jq -c '[.rules[] | select(.rule == "twice.example") | [.private, .expires]]')" '[[false,null]]'
}
