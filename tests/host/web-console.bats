#!/usr/bin/env bats
# The console in Chromium, on a stopped box. The scenes are in tests/browser/console-stopped.js.

load ../support/common
load ../support/share-daemon
load ../support/snapshot
load ../support/web

setup() {
	given_home
}

teardown() {
	remove_console
	end_served_share
	remove_stopped_box
}

# logged EVENT HOST DETAIL REMEDY: a line of the proxy's log.
logged() {
	printf '1\t%s\t%s\t%s\t%s\t443\t%s\t0\t0\t%s\n' "$EPOCHSECONDS" "$RANDOM" "$@"
}

given_manifest() {
	echo '{"version": 1, "mirrors": {"apt": [], "npm": []}, "boot": {"package_version": "6.12.1-1"}}' >"$HOME/.local/share/aibox/images/debian-13-1/manifest.json"
}

given_used_box() {
	local day logs=$HOME/.local/state/aibox/boxes/default
	export MARKUP='<img src=x onerror=alert(1)><b>bold'
	given_stopped_box 'services: {vite: {port: 5173}}' 'harnesses: [claude, opencode]' 'allow: [preset:pypi, example.org]'
	given_manifest
	given_box_config other 'share: none'
	given_repository app
	mkdir -p app/.git/hooks "$logs/net"
	in_library 'settings/read guard/scan' 'config_load; guard_baseline'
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
	aibox key set anthropic <<<sk-made-up
	aibox config set providers.anthropic.daily-tokens 2000000
	mkdir -p "$BOX_DATA/usage"
	# Tomorrow's too, for a test that runs over midnight.
	for day in today tomorrow; do
		printf 'aibox-usage 1\nhold 14 %s anthropic - 1200000 4511\n' "$(date -d "$day 0:00" +%s)" >"$BOX_DATA/usage/$(date -d "$day" +%F)"
	done
	echo '203.0.113.12 docs.example.org' >>/etc/hosts
	given_console --no-open
}

@test "every tab is accessible and fits, in light at 1280 px and in dark at 400 px, and the first waits for no other" {
	given_used_box
	in_browser console-stopped looks
}

@test "the inbox restores, accepts and allows, and markup stays text" {
	given_used_box
	in_browser console-stopped inbox
}

@test "the inbox lists the user's own changes apart from the box's" {
	given_stopped_box
	given_repository app
	given_served_share
	in_library 'settings/read guard/scan' 'config_load; guard_baseline'
	aibox review --accept --yes
	a_moment
	guest create app/.envrc planted
	echo mine >app/.npmrc
	given_console --no-open
	in_browser console-stopped authors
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

@test "aibox is updated from the page, which shows the build's progress as text" {
	given_stopped_box
	given_manifest
	git init -q -b main ~/upstream
	cp -R "$AIBOX_ROOT"/{aibox,lib,services,web,.gitignore} ~/upstream/
	echo 'all:' >~/upstream/Makefile
	git -C ~/upstream add .
	git -C ~/upstream commit -qm one
	git clone -q ~/upstream ~/checkout
	ln -s "$AIBOX_ROOT/build" ~/checkout/build
	printf '%s\n\t%s\n' 'all:' "@echo '<img src=x onerror=alert(1)><b>bold'; timeout 600 sh -c 'until rm ~/finish; do sleep 0.1; done' 2>/dev/null" >~/upstream/Makefile
	git -C ~/upstream commit -qam two
	AIBOX_ROOT=~/checkout given_console --no-open

	in_browser console-stopped update

	equals "$(git -C ~/checkout log -1 --format=%s)" two
}

@test "with no box it offers setup, and it says when it has stopped" {
	given_console --no-open
	in_browser console-stopped noBox
}
