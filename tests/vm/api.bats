#!/usr/bin/env bats
# Brokered APIs, MCP servers of the host and "network: ask", with the guest's own tools and the real agents.
# bats file_tags=slow
# shellcheck disable=SC2016 # For the guest's shell.

load ../support/agents
load ../support/certificate
load ../support/inbox
load ../support/mcp
load ../support/namespace

setup_file() {
	export MOCK=$BATS_FILE_TMPDIR TOKEN=made-up-token-$SRANDOM$SRANDOM
	cp /etc/hosts "$MOCK/hosts"
	echo '203.0.113.20 api.github.com npm.corp.test other.test' >>/etc/hosts
	make_certificate "$MOCK" api.github.com npm.corp.test other.test
	start python3 "$AIBOX_ROOT/tests/support/mock_api.py" "$MOCK" 203.0.113.20 443 >"$MOCK/ready" 2>/dev/null
	eventually 20 test -s "$MOCK/ready"
	given_running_box
	aibox config set ca-certs "$MOCK/ca.pem"
	given_model anthropic openai deepseek
}

teardown_file() {
	end_started
	remove_model
	cat "$MOCK/hosts" >/etc/hosts
	restore_box_settings
}

setup() {
	# shellcheck disable=SC2034 # Read by end_started, which must leave the file's mock alone.
	STARTED=()
	given_repository
}

teardown() {
	end_started
	aibox config unset mcp
}

@test "unchanged tools work at the real address, and the token is nowhere in the guest" {
	aibox config set providers.company '{upstream: "https://npm.corp.test", api: http, profile: npm}'
	aibox key set github <<<"$TOKEN"
	aibox key set company <<<"$TOKEN"
	aibox api allow github read:ada/app graphql-query 'POST /repos/ada/app/upload'
	aibox api allow company read

	equals "$(in_box 'gh api --paginate repos/ada/app/issues --jq ".[].number"' | xargs)" '1 2 3'
	equals "$(in_box 'gh api graphql -f query="{viewer{login}}" --jq .data.viewer.login')" ada
	run -1 in_box 'gh api -X DELETE repos/ada/app'
	contains "$output" "api allow github 'DELETE /repos/ada/app'"
	contains "$(in_box 'python3 -c "import urllib.request as u; print(u.urlopen(\"https://api.github.com/user\").read())"')" /user
	equals "$(in_box 'node -e "fetch(\"https://api.github.com/repos/ada/app/quote\").then(r => r.text()).then(console.log)"')" "it is ${TOKEN//?/*}"
	head -c 3M /dev/urandom >upload
	equals "$(in_box 'curl -sS --data-binary @upload -H Content-Type:application/zip https://api.github.com/repos/ada/app/upload' | jq -r .sum)  -" "$(sha256sum <upload)"
	in_box 'export npm_config_registry=https://npm.corp.test; echo {} >package.json; npm install --no-audit @ada/private; npm whoami >who
		node -p "require(\"@ada/private\")" >got'
	equals "$(cat who got)" $'ada\nfrom the private registry'
	equals "$(jq -r .headers.authorization "$MOCK/requests" | sort -u)" "Bearer $TOKEN"

	aibox net allow other.test
	in_box 'curl -sSL -H "Authorization: Bearer $GH_TOKEN" https://api.github.com/repos/ada/app/redirect'
	equals "$(tail -n 1 "$MOCK/requests" | jq -c '[.path, .headers.authorization]')" '["/elsewhere",null]'
	lacks "$(aibox status --json)" 3134
	run -0 aibox doctor keys
	contains "$output" "no key is in the guest's memory (anthropic, company, deepseek, github, openai)"
}

@test "a write and a new host wait for the user, and the run's receipt lists the calls" {
	aibox key set github <<<"$TOKEN"
	aibox api allow github issues:ada/app --approve
	aibox config set network ask
	start aibox run claude -- -p 'RUN: gh api repos/ada/app/issues -f title=Hello >issue; curl -s https://new.example.org/; curl -s http://127.0.0.1:3128/refused >why' \
		</dev/null &>"$BATS_TEST_TMPDIR/out"
	local agent=$!

	eventually 300 inbox_holds 1
	await_item
	contains "$(aibox inbox "$ID")" '{"title":"Hello"}'
	aibox inbox approve "$ID" --yes
	await_item
	equals "$(aibox inbox --json | jq -r '.[].title')" new.example.org:443
	aibox inbox reject "$ID"
	wait "$agent"
	equals "$(jq -r .body issue)" '{"title":"Hello"}'
	contains "$(<why)" 'new.example.org:443 is not on the allow list, and the user said no'
	contains "$(<"$BATS_TEST_TMPDIR/out")" 'github: 1 sent (POST /repos/ada/app/issues)'
	model_saw 'a write waits until the user approves it'
	aibox config unset network
}

@test "Claude Code calls a named tool of a real server on the host, after the user's approval" {
	aibox mcp add everything --tools get-sum --approve --yes -- "${EVERYTHING[@]}"
	start aibox run claude -- -p 'CALL: mcp__everything__get-sum {"a": 20, "b": 22}' </dev/null &>"$BATS_TEST_TMPDIR/out"
	local agent=$!

	eventually 200 inbox_holds 1
	contains "$(aibox doctor processes)" 'aibox-mcp has a seccomp filter'
	await_item
	aibox inbox approve "$ID" --yes
	wait "$agent"
	model_saw 'The sum of 20 and 22 is 42'
	lacks "$(<"$MODEL_LOG")" get-env
	contains "$(<"$BATS_TEST_TMPDIR/out")" 'everything: 1 sent (get-sum)'
}

# is_offered_the_tool AGENT TEXT [OPTION...]
is_offered_the_tool() {
	aibox mcp add everything --tools get-sum --yes -- "${EVERYTHING[@]}"
	agent_task "$1" hello "${@:3}" >/dev/null
	model_saw "$2"
	lacks "$(<"$MODEL_LOG")" get-env
}

# Codex shows the model only the server's name and instructions, until it searches for a tool.
@test "Codex is wired to it" { is_offered_the_tool codex 'mcp__everything: # Everything Server'; }
@test "dsh is wired to it" { is_offered_the_tool dsh 'the sum of two numbers'; }
@test "opencode is wired to it" { is_offered_the_tool opencode 'the sum of two numbers' --model anthropic/claude-sonnet-4-5; }
