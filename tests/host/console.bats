#!/usr/bin/env bats
# The console in Chromium, on a stopped box. The scenes are in tests/browser/console-stopped.js.

load ../support/common
load ../support/snapshot
load ../support/web

setup() {
	given_home
}

teardown() {
	remove_console
	remove_stopped_box
}

# logged EVENT HOST DETAIL REMEDY: a line of the proxy's log.
logged() {
	printf '1\t%s\t%s\t%s\t%s\t443\t%s\t0\t0\t%s\n' "$EPOCHSECONDS" "$RANDOM" "$@"
}

given_used_box() {
	local logs=$HOME/.local/state/aibox/boxes/default
	export MARKUP='<img src=x onerror=alert(1)><b>bold'
	given_stopped_box 'services: {vite: {port: 5173}}' 'harnesses: [claude, opencode]' 'allow: [preset:pypi, example.org]'
	echo '{"version": 1, "mirrors": {"apt": [], "npm": []}, "boot": {"package_version": "6.12.1-1"}}' >"$HOME/.local/share/aibox/images/debian-13-1/manifest.json"
	given_box_config other 'share: none'
	given_repository app
	mkdir -p app/.git/hooks "$logs/net"
	in_library 'config guard' 'config_load; guard_baseline'
	aibox review --accept --yes
	aibox snapshot create before-upgrade
	agent_run app 'echo changed >a.txt; touch "$MARKUP"; git add .; git commit -qm "$MARKUP"
		for hook in pre-push "$MARKUP"; do printf "#!/bin/sh\necho \"%s\"\n" "$hook" >".git/hooks/$hook"; chmod +x ".git/hooks/$hook"; done'
	echo "$MARKUP" >"$logs/console.log"
	{
		logged allowed example.org example.org ''
		logged blocked docs.example.org not-listed 'net allow docs.example.org'
		logged blocked wiki.company.example private 'net allow wiki.company.example --private'
	} >"$logs/net/net.log"
	echo '203.0.113.12 docs.example.org' >>/etc/hosts
	given_console --no-open
}

@test "every tab is accessible and fits, in light at 1280 px and in dark at 400 px" {
	given_used_box
	in_browser console-stopped looks
}

@test "the inbox restores, accepts and allows, and markup stays text" {
	given_used_box
	in_browser console-stopped inbox
}

@test "undo, services and the network mode act on the chosen box" {
	given_used_box
	in_browser console-stopped changes
}

@test "it outlives a reload, a second tab and a frozen one, and stops with the last" {
	given_stopped_box
	mkdir -p "$HOME/.local/state/aibox/locks"
	given_console --no-open
	in_browser console-stopped lifetime
	wait "$WEB_PID"
}

@test "with no box it offers setup, and it says when it has stopped" {
	given_console --no-open
	in_browser console-stopped noBox
}
