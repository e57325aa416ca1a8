#!/usr/bin/env bats
# Claude Code's wiring. tests/vm/harness-all.bats has the other agents, and what needs a restart.

load ../support/agents
load ../support/certificate
load ../support/namespace

setup_file() {
	given_model anthropic
}

teardown_file() {
	remove_model
	rm -rf "$HOME/.claude"
	restore_box_settings
	in_box 'rm -f ~/.claude/{CLAUDE.md,settings.json}'
}

setup() {
	given_repository
}

teardown() {
	end_started
	rm -f "$SHARE/page-authority.pem"
}

@test "the host's setup joins the box's own, reaches the model, and leaves when switched off" {
	mkdir -p "$HOME/.claude"
	echo 'Rule of the host.' >"$HOME/.claude/CLAUDE.md"
	echo '{"model": "claude-from-host", "theme": "light", "apiKeyHelper": "echo secret"}' >"$HOME/.claude/settings.json"
	in_box 'echo "Rule of the box." >~/.claude/CLAUDE.md; echo "{\"theme\": \"dark\"}" >~/.claude/settings.json; rm -f ~/.claude/*.aibox'
	in_library box/apply-settings live_apply

	commits_unattended claude
	model_saw 'Rule of the host.'
	model_saw 'Rule of the box.'
	equals "$(jq -r '.body.model | values' "$MODEL_LOG" | sort -u)" claude-from-host

	aibox config set claude '{claude-md: false, settings: false}'
	run -0 in_box 'claude --version && cat ~/.claude/CLAUDE.md ~/.claude/settings.json'
	contains "$output" 'Rule of the box.'
	contains "$output" '"theme": "dark"'
	lacks "$output" 'Rule of the host.'
	lacks "$output" claude-from-host
}

# given_page TEXT: https://allowed.example.org/page, which the box may reach and has reason to trust.
given_page() {
	local site=$BATS_TEST_TMPDIR
	make_certificate "$site" allowed.example.org
	printf '%s\r\n' 'HTTP/1.0 200 OK' 'Content-Type: text/html' '' "<p>$1</p>" >"$site/page"
	start env -C "$site" openssl s_server -quiet -HTTP -accept 203.0.113.10:443 -cert server.pem -key server.key
	eventually 20 curl -sf -o /dev/null --cacert "$site/ca.pem" https://allowed.example.org/page
	cp "$site/ca.pem" "$SHARE/page-authority.pem"
	aibox config add env "NODE_EXTRA_CA_CERTS=$SHARE/page-authority.pem"
	aibox net allow allowed.example.org
}

@test "with a brokered key it fetches an allowed page and commits, and that run is reviewed and undone" {
	git commit -q --allow-empty -m first
	given_page 'The tide turns at noon.'

	run -0 aibox run claude -- --print "$(
		cat <<-'END'
			CALL: ToolSearch {"query": "select:WebFetch"}
			THEN: CALL: WebFetch {"url": "https://allowed.example.org/page", "prompt": "When?"}
			THEN: RUN: echo noon >tide.txt && git add tide.txt && git commit -m by-claude
		END
	)" </dev/null

	model_saw 'The tide turns at noon.'
	equals "$(jq -r .key "$MODEL_LOG" | sort -u)" "$MODEL_KEY"
	contains "$output" allowed.example.org
	equals "$(git log --format=%s)" $'by-claude\nfirst'

	run -0 aibox review --run "$(aibox undo --list --json | jq '.[-1].id')"
	contains "$output" by-claude
	contains "$output" +noon
	aibox undo --yes
	equals "$(git log --format=%s && git status --short && ls)" first
}

@test "a task with bad options or no prompt is refused" {
	run -2 agent_task claude 'a prompt' --max-turns 0
	contains "$output" "--max-turns takes a number above 0, not '0'"
	run -2 agent_task claude ' '
	contains "$output" 'the prompt on stdin is empty'
	[[ ! -s $MODEL_LOG ]]
}

@test "a local model that the box cannot reach names the command that allows it" {
	run -1 aibox exec claude --model ollama/any -p hello
	contains "$output" 'aibox -b default net allow 127.0.0.1:11434'
}
