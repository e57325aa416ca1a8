#!/usr/bin/env bats
# The real Claude Code, paid for by a key that the guest never has, or by a subscription token that it does.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/box
load ../support/certificate
load ../support/namespace

setup() {
	given_box
	rm -f "$HOME"/.local/share/aibox/boxes/default/usage/*
}

teardown() {
	touch "$PROJECT/searched"
	end_started
	remove_model
	restore_box_settings
}

# files_with TEXT PATH...: the text goes by pipe, to stay out of this search's own arguments.
files_with() {
	grep -rlsaF -D skip --exclude-dir images -f - "${@:2}" <<<"$1" || true
}

connect_status() {
	aibox exec curl -s -o /dev/null -w '%{http_connect}' https://api.anthropic.com/v1/files || true
}

@test "Claude Code finishes a task through the broker, the key is nowhere but in its file, and the cap stops the next" {
	given_model anthropic
	aibox config set providers.anthropic.daily-tokens 1000
	local canary=canary-$SRANDOM$SRANDOM agent disks=$HOME/.local/share/aibox/boxes/default

	start aibox run claude -- --allowedTools Bash -p "USAGE: 400 100
		RUN: echo $canary >/var/tmp/canary; sync; env >environment; timeout 100 sh -c 'until [ -e searched ]; do sleep 1; done'" \
		</dev/null >"$BATS_TEST_TMPDIR/out" 2>"$BATS_TEST_TMPDIR/err"
	agent=$!
	eventually 300 test -s environment

	# The agent is alive, and has had a reply. The canary shows that each search can succeed.
	equals "$(python3 "$AIBOX_ROOT/tests/support/search_memory.py" "$(box_pid qemu)" <<<"$MODEL_KEY $canary")" "$canary"
	equals "$(files_with "$MODEL_KEY" /proc/[0-9]*/cmdline)" "/proc/$MODEL_PID/cmdline"
	touch searched
	wait "$agent"

	equals "$(<"$BATS_TEST_TMPDIR/out")" MOCK_DONE
	contains "$(<"$BATS_TEST_TMPDIR/err")" 'Your anthropic API key pays'
	contains "$(<environment)" aibox-placeholder
	equals "$(jq -r .key "$MODEL_LOG" | sort -u)" "$MODEL_KEY"
	contains "$(files_with "$canary" "$disks")" .qcow2
	equals "$(files_with "$MODEL_KEY" "$HOME" "$XDG_RUNTIME_DIR")" "$HOME/.local/share/aibox/keys/anthropic"
	equals "$(aibox status --json | jq -c '.usage | map([.provider, .tokens, .cap])')" '[["anthropic",1000,1000]]'

	run -1 aibox run claude -- -p hello </dev/null
	contains "$output" 'reached its daily cap of 1000 tokens'
	equals "$(wc -l <"$MODEL_LOG")" 2
}

# bats test_tags=slow
@test "a key closes the direct way to its provider, and a subscription's token takes that way unchanged" {
	local token=sk-ant-oat01-made-up-$SRANDOM mock=$BATS_TEST_TMPDIR
	make_certificate "$mock" api.anthropic.com
	cp "$mock/ca.pem" .
	# This proxy leads every name to the mock.
	start python3 "$AIBOX_ROOT/tests/support/connect_proxy.py" "$mock/targets"
	start python3 "$AIBOX_ROOT/tests/support/mock_model.py" --port 443 --key "$token" --log "$mock/requests" \
		--tls-cert "$mock/server.pem" --tls-key "$mock/server.key" >"$mock/port"
	eventually 20 test -s "$mock/port"
	aibox config set upstream-proxy http://127.0.0.1:3128
	aibox config add env "NODE_EXTRA_CA_CERTS=$PROJECT/ca.pem"

	aibox key set anthropic <<<sk-made-up-and-unused
	equals "$(connect_status)" 403

	aibox login claude <<<"$token"
	run -0 --separate-stderr aibox run claude -- -p hello </dev/null
	equals "$output" MOCK_DONE
	contains "$stderr" 'Your Claude subscription pays'
	equals "$(jq -r 'select(.method == "POST").headers[] | select(.[0] | test("authorization|api-key"))[1]' "$mock/requests" | sort -u)" "Bearer $token"
	equals "$(aibox status --json | jq '.usage[0].tokens')" 0

	aibox login claude --use key
	equals "$(connect_status)" 403
	run -1 aibox exec test -e /aibox/settings/claude-token
}
