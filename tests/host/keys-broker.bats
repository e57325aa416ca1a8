#!/usr/bin/env bats
# What the key broker passes on, to where, and with which key.
# shellcheck disable=SC2153 # STATUS comes from support/broker.bash.

load ../support/broker

@test "the guest's credentials go, in whatever header, and exactly one of ours is added" {
	given_broker
	local name own=()
	for name in Authorization X-Api-Key x-api-key Api-Key Cookie Proxy-Authorization X-Goog-Api-Key \
		OpenAI-Organization X-HTTP-Method-Override X-Forwarded-Host Host Content-Type; do
		own+=(-H "$name: from-the-guest")
	done

	call '/anthropic/v1/messages?beta=true' -d "$(body hello)" "${own[@]}" -H 'anthropic-beta: a,b' -A agent/1
	served
	equals "$(upstream .path)" '/v1/messages?beta=true'
	equals "$(upstream .body)" "$(body hello)"
	equals "$(upstream '[.headers[] | select(.[0] != "content-length") | join(":")] | sort | join(" ")')" \
		"accept-encoding:identity accept:*/* anthropic-beta:a,b content-type:application/json host:api.anthropic.com user-agent:agent/1 x-api-key:$KEY"

	call /openai/v1/chat/completions -d "$(body hello)" "${own[@]}"
	served
	equals "$(upstream "[.headers[] | select(.[1] | test(\"$KEY|guest\"))]")" "[[\"authorization\",\"Bearer $KEY\"]]"
}

@test "only a provider's model API is reachable" {
	given_broker
	local target
	for target in /anthropic/v1/{files,messages/batches,messages/../files,messages/,chat/completions} \
		/anthropic/v1/messages{%2f..%2ffiles,';x','?key=theirs','?beta=true&api_key=x'} /anthropic//other.test/v1/messages \
		/openai/v1/{files,batches,fine_tuning/jobs,responses/resp_1/cancel,messages}; do
		call / --request-target "$target" -d "$(body hello)"
		refused 403 'only the model API'
	done
	for target in /openai/v1/{files,responses,models/..,models/m/../../files}; do
		call / --request-target "$target"
		refused 403 'only the model API'
	done
	call /openai/v1/models/m -X DELETE
	refused 403 'only the model API'
	for target in /nobody/v1/messages /../keys/anthropic/v1/messages /anthropic@other.test/v1/messages \
		/claude.login/v1/messages https://other.test/anthropic/v1/messages; do
		call / --request-target "$target" -d "$(body hello)"
		refused 404 "does not start with a provider's name"
	done
	upstream_got 0

	call '/openai/v1/models?limit=5'
	equals "$STATUS $(jq -r '.data[0].id' <<<"$BODY")" '200 mock'
	call /anthropic/v1/messages/count_tokens -d "$(body hello)" -H 'Transfer-Encoding: chunked' -H 'Expect: 100-continue'
	equals "$STATUS $BODY" '200 {"input_tokens": 10}'
	contains "$HEAD" '100 Continue'
	spent_is 0
}

@test "a provider's errors pass with the key masked, and no redirect is followed" {
	given_broker

	ask 'STATUS: 429'
	refused 429 "failed as asked, for key ${KEY//?/*}"
	contains "$HEAD" 'Retry-After: 7'
	contains "$HEAD" "Request-Id: ${KEY//?/*}"

	ask 'STATUS: 307'
	refused 502 'a redirect, which is never followed'
	lacks "$HEAD$BODY$(<broker.log)" "$KEY"
	lacks "$HEAD" Location
	upstream_got 2
}

@test "the upstream's certificate must be trusted and bear its name" {
	given_broker 'providers: {openai: {upstream: "https://other.test"}}'
	ask
	served

	call /openai/v1/responses -d "$(body hello)"
	refused 502 'certificate is not trusted'

	# The connection that is still warm must not outlive the trust.
	aibox config unset --global ca-certs
	ask
	refused 502 ca-certs
	upstream_got 1
}

@test "a provider that the config defines works, and a dead one fails alone and costs nothing" {
	cp "$KEYS/openai" "$KEYS/my-gateway"
	given_broker 'providers:' '  my-gateway: {upstream: "https://api.openai.com/team/v1"}' \
		'  anthropic: {upstream: "https://api.anthropic.com:444", daily-tokens: 100}'

	ask
	refused 502 'the request to anthropic failed'
	spent_is 0

	call /my-gateway/chat/completions -d "$(body hello)"
	served
	equals "$(upstream .path)" /team/v1/chat/completions
}

@test "a company proxy with a password carries the requests, and the guest never sees the password" {
	printf '%s\n' 'Port 8888' 'Listen 127.0.0.1' 'BasicAuth ada proxy-secret' 'LogLevel Connect' >proxy.conf
	start_in_network tinyproxy -d -c "$HOME/proxy.conf" >proxy.log
	start_in_network python3 "$AIBOX_ROOT/tests/support/mock_model.py" --port 8080 >local-port
	given_broker 'upstream-proxy: http://ada:proxy-secret@127.0.0.1:8888' \
		'providers: {openai: {upstream: "http://127.0.0.1:8080"}}'
	eventually 10 test -s local-port

	ask
	served
	contains "$(<proxy.log)" 'CONNECT api.anthropic.com:443'
	lacks "$(upstream .headers)" proxy-authorization

	# Plain HTTP would show the key to the proxy.
	call /openai/v1/responses -d "$(body hello)"
	served
	lacks "$(<proxy.log)" 8080

	aibox config set upstream-proxy http://ada:wrong-secret@127.0.0.1:8888
	ask
	refused 502 'the company proxy refused'
	lacks "$HEAD$BODY$(<broker.log)" secret
}

@test "NO_PROXY is obeyed, and other variables that libcurl reads are not" {
	HTTPS_PROXY=http://127.0.0.1:9 NO_PROXY=.anthropic.com ALL_PROXY=http://127.0.0.1:9 SSLKEYLOGFILE=$LEDGER/tls given_broker

	ask
	served
	[[ ! -s $LEDGER/tls ]]
	call /openai/v1/responses -d "$(body hello)"
	refused 502 'the request to openai failed'
}

@test "events arrive as they are made, and a stream that breaks shows as broken" {
	given_broker

	# The second event is an hour away.
	start guest /anthropic/v1/messages -N -o first -d "$(body 'PACE: 3600' '"stream":true')"
	eventually 10 grep -sq '"output_tokens": 1}}}$' first

	run -18 guest /anthropic/v1/messages -d "$(body 'CUT: 3' '"stream":true')"
	contains "$output" MOCK_DONE
}

@test "requests share a warm connection" {
	given_broker
	ask
	call /openai/v1/responses -d "$(body hello)"
	ask hello '"stream":true'
	ask 'STATUS: 400'
	ask
	served

	equals "$(jq -s 'map(select(.path == "/v1/messages").client_port) | [length, (unique | length)]' -c "$MOCK/requests")" '[4,1]'
}

@test "a key can be set, changed and removed while the broker runs" {
	given_broker
	call /deepseek/chat/completions -d "$(body hello)"
	refused 403 'aibox key set deepseek'

	aibox key set deepseek <<<first-key
	call /deepseek/chat/completions -d "$(body hello)"
	equals "$(upstream .key)" first-key
	aibox key set deepseek <<<second-key
	call /deepseek/chat/completions -d "$(body hello)"
	equals "$(upstream .key)" second-key

	aibox key remove deepseek
	call /deepseek/chat/completions -d "$(body hello)"
	refused 403 'no key is set for deepseek'
	printf 'aibox-secret 1 key\nhalf\r\nX-Other: header\n' >"$KEYS/deepseek"
	call /deepseek/chat/completions -d "$(body hello)"
	refused 403 'the saved key cannot be read'
	upstream_got 2
}

@test "a key's command runs once, only for a request that passed, and a guest cannot make it run again at will" {
	given_broker
	aibox key set anthropic --command "echo run >>~/runs; printf '%s\n' $KEY 'notes: more lines'"
	: >runs

	call /anthropic/v1/files
	call /anthropic/v1/messages -d 'not JSON'
	equals "$(<runs)" ''
	ask
	served
	equals "$(upstream .key)" "$KEY"
	ask 'STATUS: 401'
	ask
	equals "$(<runs)" run
}

@test "a command that fails is reported, and what it printed stays out of the log" {
	given_broker
	aibox key set anthropic --command "echo $KEY; echo $KEY >&2; test ! -e ~/locked"
	touch locked

	ask
	refused 403 'the command that gives the key failed'
	contains "$(<broker.log)" 'the command for the anthropic key failed'
	lacks "$(<broker.log)" "$KEY"
	upstream_got 0
}

@test "a request that sends the provider to a URL needs an open network" {
	given_broker
	local members requests=(
		'"mcp_servers":[{"type":"url","url":"https://x.test"}]'
		'"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]'
		'"tools":[{"type":"mcp","server_url":"https://x.test"}]'
		'"system":[{"type":"image","source":{"type":"url","url":"https://x.test/?secret"}}]'
		'"system":[{"type":"image_url","image_url":{"\u0075rl":"https://x.test/?secret"}}]'
	)
	for members in "${requests[@]}"; do
		ask hello "$members"
		refused 403 'past its allow list'
	done
	upstream_got 0

	ask 'see https://x.test' '"system":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]'
	served
	aibox config set network open
	ask hello "${requests[0]}"
	served
}

@test "unless the network is open, only known kinds of tool pass, wherever they are defined" {
	given_broker
	local added='"system":[{"type":"tool_addition","tool":{"type":"tool_definition","definition":%s}}]' members
	# shellcheck disable=SC2059 # The format is the line above.
	printf -v members "$added" '{"type":"web_fetch_20260318","name":"web_fetch"}'

	ask hello "$members"
	refused 403 "a tool of the kind 'web_fetch_20260318'"
	contains "$BODY" 'aibox -b default config set network open'
	ask hello '"tools":[{"type":"new\"kind\u001b"}]'
	equals "$STATUS $(jq -r '.error.message[:38]' <<<"$BODY")" "403 aibox: a tool of the kind 'new?kind?' "
	upstream_got 0

	ask hello "${members/web_fetch_20260318/custom}"
	served
	aibox config set network open
	ask hello "$members"
	served
}

@test "the workspace is the host's to name, and never the guest's" {
	local filter='[.headers[] | select(.[0] == "anthropic-workspace-id")[1]]' own=(-H 'anthropic-workspace-id: wrkspc_guest')
	given_broker
	ask hello '' "${own[@]}"
	equals "$(upstream "$filter")" '[]'

	aibox config set --global providers.anthropic.workspace wrkspc_01ABC
	ask hello '' "${own[@]}"
	served
	equals "$(upstream "$filter")" '["wrkspc_01ABC"]'
	call /openai/v1/responses -d "$(body hello)"
	equals "$(upstream "$filter")" '[]'

	run -1 aibox config set providers.anthropic.workspace sk-ant-pasted
	contains "$output" "expected a workspace's ID"
	lacks "$output" sk-ant-pasted
	run -1 aibox config set providers.openai.workspace wrkspc_01ABC
	contains "$output" "only a provider with 'api: anthropic'"
	aibox config set providers.anthropic.workspace none
	ask
	equals "$(upstream "$filter")" '[]'
	upstream_got 4
}

@test "Codex's header for its form of request passes, and those that trim the reply do not" {
	given_broker
	call /openai/v1/responses -d "$(body hello)" -H 'x-openai-internal-codex-responses-lite: true' -H 'x-codex-exclude: usage'
	served
	equals "$(upstream '[.headers[] | select(.[0] | contains("codex")) | join(":")]')" '["x-openai-internal-codex-responses-lite:true"]'
}

@test "dsh's web search reaches DeepSeek's second API, and is judged and counted like any request" {
	cp "$KEYS/openai" "$KEYS/deepseek"
	given_broker
	call /deepseek/anthropic/v1/messages -d "$(body hello '"tools":[{"type":"web_search_20250305","name":"web_search"}]')"
	served
	equals "$(upstream '[.path, (.headers[] | select(.[0] == "x-api-key")[1])] | join(" ")')" "/anthropic/v1/messages $KEY"
	spent_is 15

	call /deepseek/anthropic/v1/messages -d "$(body hello '"tools":[{"type":"web_fetch_20250910"}]')"
	refused 403 'past its allow list'
	call /deepseek/anthropic/v1/files -d "$(body hello)"
	refused 403 'only the model API'
	upstream_got 1
}
