#!/usr/bin/env bats
# What the host hands a box of the user's own Claude Code setup.

load ../support/common

setup() {
	given_home
	mkdir -p .claude/{skills,commands} work given
	given_box_config default 'share: ~/work'
	echo 'my rules' >.claude/CLAUDE.md
}

teardown() {
	remove_home
}

hand_over() {
	rm -f given/*
	in_library box/claude.guest 'config_load; claude_guest_settings "$HOME/given"; claude_guest_mounts; print_mounts() {
		for i in "${!MOUNT_HOSTS[@]}"; do echo "${MOUNT_HOSTS[i]#"$HOME"/} ${MOUNT_GUESTS[i]} ${MOUNT_WRITABLE[i]}"; done; }; print_mounts'
}

@test "folders that exist are mounted read-only, and only harmless settings are copied" {
	cat >.claude/settings.json <<-'END'
		{"model": "opus", "theme": "light", "alwaysThinkingEnabled": false, "includeCoAuthoredBy": true,
		 "outputStyle": {"command": "run-me"}, "attribution": {"commit": "by me", "hook": ["run-me"]},
		 "apiKeyHelper": "run-me", "env": {"KEY": "secret"}, "hooks": {"Stop": []}, "statusLine": {"command": "run-me"}}
	END
	run -0 hand_over
	equals "$output" $'.claude/skills /home/agent/.claude/skills false\n.claude/commands /home/agent/.claude/commands false'
	equals "$(<given/claude-md)" 'my rules'
	equals "$(jq -cS . given/claude-settings.json)" \
		'{"alwaysThinkingEnabled":false,"attribution":{"commit":"by me"},"includeCoAuthoredBy":true,"model":"opus","theme":"light"}'
}

@test "each part can be switched off, and a box without Claude Code gets none" {
	echo '{"model": "opus"}' >.claude/settings.json
	given_box_config default 'claude: {skills: false, claude-md: false, settings: false}'
	run -0 hand_over
	equals "$output" '.claude/commands /home/agent/.claude/commands false'
	equals "$(ls given)" ''

	given_box_config default 'harnesses: [codex]'
	run -0 hand_over
	equals "$output$(ls given)" ''
}

@test "settings that are not JSON are named, and the rest still arrives" {
	echo '{"model": ' >.claude/settings.json
	run -0 hand_over
	contains "$output" 'settings.json is not valid JSON'
	[[ ! -s given/claude-settings.json && -s given/claude-md ]]
}

@test "a link is followed, unless it leads through a folder that any box can write" {
	mkdir dotfiles other
	given_box_config second 'share: ~/other'
	echo 'linked rules' >dotfiles/CLAUDE.md
	ln -sf ../dotfiles/CLAUDE.md .claude/CLAUDE.md
	hand_over
	equals "$(<given/claude-md)" 'linked rules'

	for share in work other; do
		ln -s ../dotfiles/CLAUDE.md "$share/CLAUDE.md"
		ln -sf "../$share/CLAUDE.md" .claude/CLAUDE.md
		run -0 hand_over
		contains "$output" "it leads into $HOME/$share, which a box can write"
		[[ ! -e given/claude-md ]]
	done
}
