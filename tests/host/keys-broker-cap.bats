#!/usr/bin/env bats
# Counting tokens, and the ways a guest might try to get past the cap.
# shellcheck disable=SC2030,SC2031,SC2154 # Variables come from bats and support/broker.bash.

load ../support/broker

# most_input BODY: its bytes, and the allowance for the provider's own prompt.
most_input() {
	echo $((${#1} + 4096))
}

# given_task BOX TASK [TOKENS]: a running broker for a task of the box 'default'.
given_task() {
	given_box_config "$1"
	AIBOX_BOX=$1 in_library keys/token-usage 'usage_charge_to default "$@"' "${@:2}"
	start_broker "$1"
}

@test "each API is counted, streamed or not, and status shows it" {
	given_broker 'providers: {openai: {daily-tokens: 5M}}'
	local path stream total=0
	for path in /anthropic/v1/messages /openai/v1/{chat/completions,responses}; do
		for stream in true false; do
			call "$path" -d "$(body 'USAGE: 1000 234' "\"stream\":$stream")"
			served
			spent_is $((total += 1234))
		done
	done

	run -0 in_library keys/usage.status 'config_load; usage_status_text'
	equals "$output" $'Usage\tanthropic, 2,468 tokens today\nUsage\topenai, 4,936 of 5,000,000 tokens today'
	run -0 in_library keys/usage.status 'config_load; echo "{$(usage_status_json)}"'
	equals "$(jq -c '.usage | map([.provider, .tokens, .held, .cap, (.hours | length, add)])' <<<"$output")" \
		'[["anthropic",2468,0,null,24,2468],["openai",4936,0,5000000,24,4936]]'
}

@test "at the cap the answer has the provider's form, and a restart does not lift it but a higher cap does" {
	given_cap 100
	ask 'USAGE: 90 9'
	ask 'USAGE: 0 1'
	served

	ask
	refused 400 'daily cap of 100 tokens for anthropic'
	equals "$(jq -c '[.type, .error.type]' <<<"$BODY")" '["error","invalid_request_error"]'
	ask hello '' -H 'X-Stainless-Retry-Count: 0'
	refused 429 '"rate_limit_error"'
	contains "$HEAD" 'X-Should-Retry: false'
	call /openai/v1/responses -d "$(body 'USAGE: 90 10')"
	served
	call /openai/v1/responses -d "$(body hello)"
	equals "$STATUS $(jq -c '[keys, (.error | keys)]' <<<"$BODY")" '400 [["error"],["code","message","param","type"]]'

	end_started
	start_broker default
	ask
	refused 400 'aibox -b default config set providers.anthropic.daily-tokens'
	upstream_got 3
	aibox config set providers.anthropic.daily-tokens 101
	ask
	served
}

@test "hanging up early changes nothing in the count" {
	given_cap 1M

	run -28 guest /openai/v1/chat/completions --max-time 0.5 -d "$(body 'USAGE: 7000 300\nPACE: 0.3' '"stream":true')"
	lacks "$output" usage
	eventually 10 spent_is 7300
	run -28 guest /anthropic/v1/messages --max-time 0.5 -d "$(body 'USAGE: 600 100\nPACE: 1')"
	eventually 10 spent_is 8000
}

@test "without a cap, hanging up stops the provider" {
	given_broker

	run -28 guest /anthropic/v1/messages --max-time 1 -d "$(body 'USAGE: 7000 300\nPACE: 3600' '"stream":true')"

	eventually 10 spent_is 7001
}

@test "compression hides nothing" {
	given_cap 1M

	ask 'USAGE: 100 20' '' -H 'Accept-Encoding: gzip'
	served
	ask 'USAGE: 100 20\nGZIP: yes'
	served
	spent_is 240

	body hello | gzip >request.gz
	call /anthropic/v1/messages -H 'Content-Encoding: gzip' --data-binary @request.gz
	refused 415 'no compressed request'
	upstream_got 2
}

@test "a guest cannot leave usage out of a stream" {
	given_cap 1M
	local members total=0
	for members in '' ',"stream_options":null' ',"stream_options":{"include_usage":false}' ',"stream\u005foptions":{}'; do
		call /openai/v1/chat/completions -d "$(body 'USAGE: 100 20' "\"stream\":true$members")"
		served
		spent_is $((total += 120))
	done

	for members in '"stream":false,"stream":true' '"stream":"true"' '"stream":1' '"Stream":true' '"ſtream":true' \
		'"background":true' '"max_tokens":"99999"' '"stream":true,"stream_options":{},"stream_options":{}'; do
		call /openai/v1/chat/completions -d "$(body hello "$members")"
		refused 400 'aibox: '
	done
	upstream_got 4
}

@test "a reply without its closing report costs the most that the request allowed, and a refused one nothing" {
	given_cap 1M
	local request events total

	ask 'STATUS: 529'
	ask 'STATUS: 400'
	spent_is 0
	for request in "$(body 'USAGE: none' '"max_tokens":500')" "$(body 'STATUS: 504' '"max_tokens":500')"; do
		call /anthropic/v1/messages -d "$request"
		spent_is $((total += $(most_input "$request") + 500))
	done
	for events in 3 5; do
		run -18 guest /anthropic/v1/messages -d "$(body "USAGE: 70 9\nCUT: $events" '"stream":true,"max_tokens":500')"
		spent_is $((total += 70 + 500))
	done
}

@test "many requests at once overshoot the cap by less than one request's most" {
	given_cap 20000

	guest '/anthropic/v1/messages?limit=[1-100]' --no-progress-meter --parallel --parallel-immediate --parallel-max 100 -o 'reply-#1' \
		-w '%{http_code}\n' -d "$(body 'USAGE: 4000 2000\nPACE: 0.3' '"max_tokens":2000')" >statuses

	equals "$(sort statuses | uniq -c | xargs)" '4 200 96 400'
	spent_is 24000
}

@test "requests that wait behind large holds are served when those turn out small" {
	given_cap 20000

	guest '/anthropic/v1/messages?limit=[1-5]' --no-progress-meter --parallel --parallel-immediate -o 'reply-#1' \
		-w '%{http_code}\n' -d "$(body 'PACE: 0.05' '"max_tokens":64000')" >statuses

	equals "$(xargs <statuses)" '200 200 200 200 200'
	spent_is 75
}

@test "a request under way when the broker is killed counts in full" {
	given_cap 1000
	local request
	request=$(body 'PACE: 3600' '"max_tokens":500')
	start guest /anthropic/v1/messages -d "$request"
	eventually 10 upstream_got 1
	run -0 in_library keys/token-usage 'config_load; usage_json'
	equals "$(jq -c '.[0] | [.tokens, .held]' <<<"$output")" "[0,$(($(most_input "$request") + 500))]"

	kill -KILL "$BROKER"
	eventually 10 spent_is $(($(most_input "$request") + 500))
	start_broker default
	ask
	refused 400 'daily cap'
}

@test "yesterday does not count, a torn last line is dropped, and a damaged ledger stops only a capped provider" {
	given_broker 'providers: {anthropic: {daily-tokens: 1000}}'
	local before
	before=$(env -u TZ date -d 'yesterday 12:00' +%s)
	printf 'aibox-usage 1\nused 14 %s anthropic - 5000 0\n' "$before" >"$LEDGER/$(env -u TZ date -d "@$before" +%F)"
	printf 'aibox-usage 1\nused 14 %s anthropic - 50' "$EPOCHSECONDS" >"$LEDGER/$TODAY"
	ask
	served
	equals "$(in_library keys/token-usage 'usage_between "$1" 0' "$((before + 1))")" 15
	equals "$(in_library keys/token-usage 'usage_between "$1" "$1"' "$before")" 5000

	echo nonsense >>"$LEDGER/$TODAY"
	ask
	refused 400 'ledger is damaged'
	call /openai/v1/responses -d "$(body hello)"
	served
	run -0 --separate-stderr in_library keys/usage.status 'config_load; usage_status_text'
	contains "$stderr" "$LEDGER/$TODAY is damaged"

	rm "$LEDGER/$TODAY"
	ask
	served
}

@test "tasks spend from their project's cap, each within a limit of its own" {
	given_cap 1000
	local project=$SOCKET
	ask 'USAGE: 100 0'

	given_task task-a 2026-a 300
	ask 'USAGE: 300 0'
	served
	ask
	refused 400 'this task has reached its limit of 300 tokens'

	given_task task-b 2026-b
	ask 'USAGE: 600 0'
	served
	ask
	refused 400 'daily cap of 1000'
	SOCKET=$project ask
	refused 400 'daily cap of 1000'

	equals "$(in_library keys/token-usage 'for task in "" 2026-a 2026-b; do usage_between 0 0 $task; done' | xargs)" '100 300 600'
}

@test "attempts share one limit, and each is counted by itself" {
	given_box_config default
	given_task task-a group.a 300
	ask 'USAGE: 200 0'
	given_task task-b group.b 300
	ask 'USAGE: 100 0'
	served
	ask
	refused 400 'this task has reached its limit of 300 tokens'

	given_task task-c groupie 300
	ask 'USAGE: 1 0'
	served
	equals "$(in_library keys/token-usage 'for task in group.a group.b group; do usage_between 0 0 $task; done' | xargs)" '200 100 300'
}

@test "a task's limit holds past midnight" {
	local before
	before=$(env -u TZ date -d 'yesterday 12:00' +%s)
	given_box_config default
	given_box_config task-a
	mkdir -p "$LEDGER" "$LEDGER/../../task-a"
	echo "aibox-account 1 default night $before 300" >"$LEDGER/../../task-a/account"
	printf 'aibox-usage 1\nused 14 %s openai night 290 0\n' "$before" >"$LEDGER/$(env -u TZ date -d "@$before" +%F)"
	start_broker task-a

	ask
	served
	ask
	refused 400 'this task has reached its limit'
}
