#!/usr/bin/env bats
# What the host hands a box of the user's own setup for Claude Code and the other agents.

load ../support/home

setup() {
	given_home
	mkdir -p .claude/{skills,commands,rules} work
	given_box_config default 'share: ~/work'
	echo 'my rules' >.claude/CLAUDE.md
}

teardown() {
	remove_home
}

@test "folders that exist are mounted, and only harmless settings and the deny rules are copied" {
	cat >.claude/settings.json <<-'END'
		{"model": "opus", "theme": "light", "alwaysThinkingEnabled": false, "includeCoAuthoredBy": true,
		 "outputStyle": {"command": "run-me"}, "attribution": {"commit": "by me", "hook": ["run-me"]},
		 "permissions": {"deny": ["Read(.env)", {"x": 1}], "allow": ["Bash"]},
		 "apiKeyHelper": "run-me", "env": {"KEY": "secret"}, "hooks": {"Stop": []}, "statusLine": {"command": "run-me"}}
	END
	hand_over
	equals "$(tail -n +2 mounted | xargs)" '/home/agent/.claude/skills /home/agent/.claude/commands /home/agent/.claude/rules'
	equals "$(<given/claude-md)" 'my rules'
	equals "$(jq -cS . given/claude-settings.json)" \
		'{"alwaysThinkingEnabled":false,"attribution":{"commit":"by me"},"includeCoAuthoredBy":true,"model":"opus","theme":"light"}'
	equals "$(<given/claude-deny.json)" '["Read(.env)"]'
	contains "$(left_behind)" '.claude/settings.json: its apiKeyHelper, env, hooks, outputStyle, statusLine, permissions.allow'
	run -1 grep -r -e run-me -e '"secret' given
}

@test "each part can be switched off, and a box without Claude Code gets none" {
	echo '{"model": "opus"}' >.claude/settings.json
	given_box_config default 'claude: {skills: false, rules: false, claude-md: false, settings: false}'
	hand_over
	equals "$(<mounted)" /home/agent/.claude/commands
	lacks "$(ls given)" claude

	given_box_config default 'harnesses: [codex]'
	hand_over
	lacks "$(cat mounted && ls given)" claude
}

@test "settings that are not JSON are named, and the rest still arrives" {
	echo '{"model": ' >.claude/settings.json
	hand_over
	contains "$(left_behind)" 'settings.json: it is not valid JSON'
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
		hand_over
		contains "$(left_behind)" "it leads into $HOME/$share, which a box can write"
		[[ ! -e given/claude-md ]]
	done
}

@test "what a linked skill leads to is put where the link points, without secrets or another box's files" {
	given_box_config second 'share: ~/other/share'
	given_file .agents/skills/near/SKILL.md near
	given_file 'my skills/far/SKILL.md' far
	given_file 'my skills/far/.env' TOKEN=1
	given_file 'my skills/far/notes' '-----BEGIN OPENSSH PRIVATE KEY-----'
	given_file other/share/SKILL.md planted
	given_file .ssh/config 'Host x'
	ln -s ../../.agents/skills/near "$HOME/my skills/far" "$HOME/other/share" "$HOME/other" "$HOME/.ssh" "$HOME" .claude/skills/
	ln -s "$HOME/.ssh/config" 'my skills/far/inner'
	ln -s . 'my skills/far/loop'
	hand_over
	contains "$(brought)" /home/agent/.agents/skills/near/SKILL.md
	contains "$(brought)" "$HOME/my skills/far/SKILL.md"
	equals "$(brought | grep -cv '/\(near\|far\|loop\)/SKILL.md$')" 0
	contains "$(left_behind)" 'far/.env: it usually holds logins or keys'
	contains "$(left_behind)" 'far/notes in the box: it seems to hold a key or a token'
	contains "$(left_behind)" "skills/other: it leads into $HOME/other/share"
}

@test "the imports of CLAUDE.md come along, and theirs, but not a secret or a name in code" {
	given_file .claude/CLAUDE.md 'See @style.md and @~/notes/git.md, or ask @ada.' '@~/notes/git.md' '`@quoted.md`' '```' '@fenced.md' '```' '@~/.netrc'
	given_file .claude/style.md '@deeper/more.md' '@CLAUDE.md'
	given_file .claude/deeper/more.md '@../style.md'
	touch .claude/{quoted,fenced}.md .netrc
	given_file notes/git.md plain
	hand_over
	equals "$(brought | xargs)" '/home/agent/.claude/deeper/more.md /home/agent/.claude/style.md /home/agent/notes/git.md'
	contains "$(left_behind)" '.netrc: it usually holds logins or keys'
}

@test "each other agent that the box has gets its instructions and skills, and never its login" {
	given_file .codex/AGENTS.md 'for codex'
	given_file .codex/auth.json '{}'
	given_file .codex/skills/one/SKILL.md one
	given_file .config/opencode/AGENTS.md 'for opencode'
	given_box_config default 'harnesses: [codex]'
	hand_over
	equals "$(<given/codex-instructions)" 'for codex'
	equals "$(brought)" /home/agent/.codex/skills/one/SKILL.md
	[[ ! -e given/opencode-instructions ]]

	given_box_config default 'harnesses: [codex]' 'agent-setup: false'
	hand_over
	equals "$(ls given)" gitconfig
}

@test "an MCP server is carried only when named, and without its secrets" {
	jq -n --arg share "$HOME/work" '{mcpServers: {
		files: {command: "/home/ada/.nvm/bin/npx", args: ["-y", "@modelcontextprotocol/server-memory"], env: {API: "hunter2"}},
		web: {type: "http", url: "https://mcp.example.org/mcp", headers: {Authorization: "Bearer hunter2"}},
		db: {command: "db", args: ["postgres://ada:hunter2@db/x"]}, flag: {command: "x", args: ["--api-key", "hunter2"]},
		query: {url: "https://example.org/?sig=hunter2"}, short: {command: "x", args: ["-p", "hunter2"]}, unasked: {command: "true"}},
		projects: {($share): {mcpServers: {own: {command: "own"}}}}}' >.claude.json
	hand_over
	[[ ! -e given/claude-mcp.json ]]
	contains "$(left_behind)" 'the MCP servers files, web, unasked, own: to have one run in the box: aibox config add claude.mcp NAME'

	run -0 aibox config add claude.mcp files,web,db,flag,query,short,own,gone
	equals "$(grep warning <<<"$output")" "aibox: warning: the box gets no MCP server gone: $HOME/.claude.json has none of that name"
	lacks "$(aibox config set cpus 1 2>&1)" MCP
	hand_over
	equals "$(jq -c '.mcpServers | [keys, .files.command, .files.env, .web]' given/claude-mcp.json)" \
		'[["files","own","web"],"npx",{"API":"${API:-}"},{"type":"http","url":"https://mcp.example.org/mcp"}]'
	contains "$(left_behind)" 'the MCP servers db, flag, query, short: an argument or the address seems to hold a secret'
	equals "$(left_behind | grep -o 'server [a-z]*: .*has none' | cut -d : -f 1)" 'server gone'
	run -1 grep -r hunter2 given

	mv .claude.json work/claude.json
	ln -s work/claude.json .claude.json
	hand_over
	[[ ! -e given/claude-mcp.json ]]
	contains "$(left_behind)" "the MCP server files: $HOME/.claude.json is not read, since a box can write in $HOME/work"
}

@test "what was left behind is told once" {
	tell() { in_library home/left-behind 'mkdir -p "$BOX_DATA" "$BOX_RUN/guest/settings"; leave_behind "$BOX_RUN/guest/settings" "$1" why; left_behind_tell' "$1"; }
	run -0 tell first
	contains "$output" 'first: why'
	run -0 tell second
	equals "$output" $'Of your own setup, box \'default\' does not get:\n  second: why'
	run -0 tell first
	equals "$output" ''
}
