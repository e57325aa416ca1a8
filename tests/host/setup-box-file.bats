#!/usr/bin/env bats
# Handing a box's setup to someone else, cloning a box, and the one question that a new box gets.

load ../support/home
load ../support/image
load ../support/terminal

setup() {
	given_home
	given_empty_image
	mkdir work other notes
	aibox box create first --share work
	export AIBOX_BOX=first
}

teardown() {
	terminal_stop
	remove_home
}

furnish() {
	given_file tools.sh '#!/bin/sh' 'echo "héllo $HOME"' ''
	aibox config add setup tools.sh
	aibox config set memory 1536M
	aibox config add packages cowsay
	aibox config add env NPM_TOKEN
	aibox config add env PASSWORD=hunter2
	aibox config add mounts '{host: ~/notes, writable: true}'
	aibox config set services.web '{port: 3000, lan: true}'
	aibox config set providers.anthropic.upstream https://models.example
	aibox net allow 127.0.0.1:5432 preset:github
	aibox git allow git.example/ada/app --push 'agent/*'
}

@test "an exported box has no secret and no path, and a box made from it shows each grant and asks" {
	furnish
	run -0 aibox box export work/box.json
	contains "$output" 'the variable PASSWORD'
	run -1 grep -e hunter2 -e "$HOME" -e models.example -e '"lan"' work/box.json

	run -1 aibox box create second --from work/box.json --share other </dev/null
	for part in NPM_TOKEN 127.0.0.1:5432 'preset:github is a way out' git.example/ada/app 'agent/*' 3000 '| echo "héllo $HOME"' 'nothing was made'; do
		contains "$output" "$part"
	done
	equals "$(aibox box list --json | jq -c 'map(.name)')" '["first"]'
	[[ ! -e .local/share/aibox/boxes/second ]]

	lacks "$output" 'add to this list'

	run -1 aibox box create second --from work/box.json --share work </dev/null
	contains "$output" "which box 'first' can write"
	lacks "$output" 'with all of that?'

	aibox box create second --from work/box.json --share other --yes
	echo planted >work/box.json
	equals "$(aibox -b second box export)" "$(aibox box export)"
	equals "$(aibox -b second config get share)" "$HOME/other"
}

@test "a box file can set nothing that reaches the user's files or keys, and a bad one leaves nothing" {
	refused() {
		run -1 aibox box create second --from box.json --yes
		contains "$output" "$1"
		[[ ! -e .local/share/aibox/boxes/second && ! -e .config/aibox/boxes/second.yaml ]]
	}
	given_settings() { printf '{"aibox-box": 1, "settings": %s, "setup": %s}' "$1" "${2:-[]}" >box.json; }
	for key in mounts share providers setup dotfiles upstream-proxy providers.anthropic.upstream services.x.lan; do
		given_settings "{\"$key\": \"x\"}" && refused "may not set: $key"
	done
	given_settings '{"services": {"web": {"port": 3000, "lan": true}}}' && refused 'on the LAN'
	given_settings '{"services": "{web: {port: 3000, lan: true}}"}' && refused 'is not a box file'
	given_settings '{"services": {"web.lan": true, "web.port": 3000}}' && refused 'is not a box file'
	given_settings '{"packages": ["a; reboot"]}' && refused 'is not a package name'
	given_settings '{}' '[{"name": "../x", "lines": []}]' && refused 'is not a box file'
	echo '{"aibox-box": 2, "settings": {}}' >box.json && refused 'newer aibox'
	echo hunter2 >box.json && refused 'is not a box file' && lacks "$output" hunter2
	given_settings '{"memory": "1G"}'
	run -1 aibox box create first --from box.json --yes
	contains "$output" "there is already a box 'first'"
	aibox box create second --from box.json --yes
	equals "$(aibox -b second config get memory)" 1G
}

@test "Ctrl-C at the question leaves the name free" {
	aibox box export box.json
	terminal_start sh -c 'trap : INT; "$@"; echo over' sh "$AIBOX_ROOT/aibox" box create second --from box.json
	terminal_shows 'with all of that?'
	terminal send-keys C-c
	terminal_shows over
	aibox box create second --from box.json --yes
}

@test "a script with a token or the host's home in it is not exported, and a planted link is not written through" {
	given_file tools.sh "export TOKEN=ghp_$(printf 'a%.0s' {1..36})"
	aibox config add setup tools.sh
	run -1 aibox box export
	contains "$output" 'seems to hold a key'
	given_file tools.sh "cp $HOME/x ."
	run -1 aibox box export
	contains "$output" 'a path of this computer'
	given_file tools.sh true
	given_file precious kept
	ln -s ../precious work/box.json
	aibox box export work/box.json --yes
	equals "$(<precious)" kept
	jq -e .setup work/box.json
}

@test "a clone has the disk and the settings, shares no layer, and leaves behind what belongs to one box" {
	furnish
	aibox snapshot create old --disk-only
	run -0 aibox box clone first second --share other
	contains "$output" "the writable mount $HOME/notes"
	equals "$(aibox -b second config show --json | jq -c '[.share, .packages, .mounts, .git, .services, (.setup | length)]')" \
		"[\"$HOME/other\",[\"cowsay\"],[],[],{},1]"
	equals "$(find .local/share/aibox/boxes/second/layers -type f -printf '%n ')" '1 1 '
	aibox snapshot delete old --yes
	aibox box remove first --yes
	qemu-img check "$(AIBOX_BOX=second in_library vm/disk-record 'disk_layer_file "$(disk_active_layer)"')"
}

@test "a clone that cannot be made leaves nothing, and harms no box" {
	run -1 aibox box clone first second --share work
	contains "$output" "which box 'first' can write"
	run -1 aibox box clone none second
	run -1 aibox box clone first first
	equals "$(echo .config/aibox/boxes/* .local/share/aibox/boxes/*)" '.config/aibox/boxes/first.yaml .local/share/aibox/boxes/first'
}

@test "a new box is asked one question, about presets, dependency folders and MCP servers" {
	touch other/{package.json,Cargo.toml,go.mod,.nvmrc}
	echo '{"mcpServers": {"notes": {"command": "notes"}}}' >.claude.json
	terminal_start "$AIBOX_ROOT/aibox" box create second --share other
	terminal_shows 'Set it up that way?'
	terminal_type ''
	terminal_shows 'ended with 0'
	terminal_shows 'aibox -b second net allow preset:go'
	equals "$(aibox -b second config show --json | jq -c '[.allow[2:], .["guest-only"], .claude.mcp]')" \
		'[["preset:cargo","preset:mise"],["target","node_modules"],["notes"]]'

	aibox box remove second --yes
	aibox box create second --share other --yes
	equals "$(aibox -b second config show --json | jq -c '[.allow[2:], .["guest-only"], .claude.mcp]')" '[["preset:cargo","preset:mise"],[],[]]'
}
