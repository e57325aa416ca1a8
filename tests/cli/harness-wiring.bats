#!/usr/bin/env bats
# What the agents' start scripts set up for web search and fetch, from the settings that the host hands a box.
# Each agent is a stand-in that prints its environment. tests/vm/harness-all.bats runs the real ones.

load ../support/common

setup() {
	given_home
	given_box_config default
	mkdir -p settings agent opt/{claude,codex,dsh}/current opt/node/current/bin
	install /dev/stdin opt/claude/current/claude <<<$'#!/bin/sh\nexec env'
	cp opt/claude/current/claude opt/codex/current/codex
	cp opt/claude/current/claude opt/node/current/bin/node
}

teardown() {
	remove_home
}

# start_agent NAME [ARGUMENT...]
start_agent() {
	in_library 'keys/keys.guest net/net.guest' 'config_load; keys_guest_settings "$1"; net_guest_settings "$1"' "$HOME/settings"
	bwrap --unshare-net --clearenv --setenv HOME /home/agent --setenv PATH /usr/bin --dev /dev --tmpfs /tmp \
		--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
		--ro-bind "$AIBOX_ROOT/services/guest" /aibox/services/guest --ro-bind "$AIBOX_ROOT/services/harness/$1" "/aibox/services/$1" \
		--ro-bind "$HOME/settings" /aibox/settings \
		--ro-bind "$HOME/opt" /opt/aibox --bind "$HOME/agent" /home/agent --chdir /home/agent \
		"/aibox/services/$1/run" "${@:2}"
}

@test "Claude Code skips WebFetch's question to Anthropic only while a key pays" {
	aibox key set anthropic <<<sk-made-up
	run -0 start_agent claude
	equals "$(jq .skipWebFetchPreflight agent/.claude/settings.json)" true

	aibox login claude <<<made-up-token
	run -0 start_agent claude
	equals "$(jq .skipWebFetchPreflight agent/.claude/settings.json)" null
}

@test "Codex leaves out its web search only where the broker would refuse it" {
	run -0 start_agent codex
	lacks "$(<agent/.codex/aibox.toml)" web_search

	aibox key set openai <<<sk-made-up
	run -0 start_agent codex
	contains "$(<agent/.codex/aibox.toml)" 'web_search = "disabled"'

	aibox config set network open
	run -0 start_agent codex
	lacks "$(<agent/.codex/aibox.toml)" web_search
}

@test "dsh searches through the broker while the host holds its key" {
	run -0 start_agent dsh job
	lacks "$output" DEEPSEEK_SEARCH_BASE_URL

	aibox key set deepseek <<<sk-made-up
	run -0 start_agent dsh job
	contains "$output" DEEPSEEK_SEARCH_BASE_URL=http://127.0.0.1:3129/deepseek/anthropic/v1
}
