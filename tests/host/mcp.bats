#!/usr/bin/env bats
# MCP servers of the host: what passes, who starts them, and how they end.
# shellcheck disable=SC2016 # For the scripts that stand in for a server.

load ../support/api
load ../support/mcp

aibox_in_network() {
	nsenter --target "$NETWORK" --user --net --mount --preserve-credentials --wd="$PWD" "$AIBOX_ROOT/aibox" "$@"
}

# given_script_server LINE...: a server "odd" with the tool "run", which runs those lines after its greeting.
given_script_server() {
	install -D /dev/stdin own/server <<-END
		#!/bin/bash
		read -r _
		echo '{"jsonrpc":"2.0","id":1,"result":{}}'
		read -r _
		$(printf '%s\n' "$@")
	END
	given_box_config default "mcp: {odd: {tools: [run], command: [$HOME/own/server, -e, a, -e, a]}}"
	start_mcp_door
	open_session odd
}

@test "only the named tools of a real server are listed or callable, and a change is in force at once" {
	given_box_config default
	run -0 aibox mcp add everything --tools echo,get-sum,nope --yes -- "${EVERYTHING[@]}"
	contains "$output" 'with all your rights'
	contains "$output" 'it has no tool nope'
	start_mcp_door
	open_session everything
	equals "$(jq -c '.result | [.protocolVersion, (.capabilities | keys)]' <<<"$ANSWER")" '["2025-06-18",["tools"]]'

	request 1 tools/list
	equals "$(jq -r '.result.tools[].name' <<<"$ANSWER" | xargs)" 'echo get-sum'
	call_tool 2 get-sum '{"a": 2, "b": 3}'
	contains "$ANSWER" 'is 5'
	call_tool 3 get-env
	contains "$ANSWER" 'has not given this box that tool'
	request 4 resources/list
	contains "$ANSWER" 'only the listing and calling of tools'
	echo '{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"echo","name":"get-env"}}' >>said
	await_answer null
	lacks "$(<heard)" PATH

	aibox config set mcp.everything.tools echo
	call_tool 6 get-sum '{"a": 2, "b": 3}'
	contains "$ANSWER" 'has not given'
	equals "$(aibox mcp log --json | jq -r '.[] | "\(.call):\(.verdict)"' | paste -sd ,)" \
		'get-sum:allowed,get-env:refused,resources/list:refused,(a message):refused,get-sum:refused'
	aibox mcp remove everything
	call_tool 7 echo '{"message": "hi"}'
	contains "$ANSWER" 'no such server'
}

@test "with approval, a call waits while others are answered, and goes out as it was shown" {
	given_box_config default "mcp: {everything: {tools: [echo], approve: true, command: [node, '${EVERYTHING[1]}']}}"
	start_mcp_door
	open_session everything

	send_request 1 tools/call '{"name": "echo", "arguments": {"message": "one"}, "_meta": {"hidden": 1}}'
	await_item
	equals "$(aibox inbox "$ID" --json | jq -c '[.kind, .title, (.detail | fromjson)]')" '["tool","everything: echo",{"name":"echo","arguments":{"message":"one"}}]'
	request 2 tools/list
	lacks "$(<heard)" 'Echo: one'
	aibox inbox approve "$ID" --yes
	await_answer 1
	contains "$ANSWER" 'Echo: one'

	send_request 3 tools/call '{"name": "echo", "arguments": {"message": "two"}}'
	await_item
	aibox inbox reject "$ID"
	await_answer 3
	contains "$ANSWER" 'the user said no'
	send_request 4 tools/call '{"name": "echo", "arguments": {"message": "three"}}'
	await_item
	echo '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":4}}' >>said
	eventually 10 inbox_holds 0
	equals "$(aibox mcp log --json | jq -r '.[].verdict' | xargs)" 'approved refused refused'
}

@test "a server's requests are refused, and it starts in / with its words as given and ends with its session" {
	given_script_server 'sleep 100 & echo "$$ $! $PWD $*" >~/started' \
		"echo '{\"jsonrpc\":\"2.0\",\"id\":9,\"method\":\"sampling/createMessage\"}'" \
		"echo '{\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\",\"params\":{\"data\":\"secret\"}}'" \
		'read -r answer; echo "$answer" >~/answered; echo complaint >&2; trap "" TERM; wait'
	local server child rest
	eventually 10 grep -qs 'requests from the server do not pass' answered
	request 1 ping
	equals "$(wc -l <heard)" 2
	read -r server child rest <started
	equals "$rest" '/ -e a -e a'

	kill "$SESSION"
	eventually 15 has_ended "$server"
	eventually 5 has_ended "$child"
	contains "$(aibox mcp log --stderr)" complaint
}

@test "a message past the limit, too many calls, a server that ends and an unknown name each get a reason" {
	given_script_server 'read -r _' "echo '{\"id\":2,\"result\":{\"content\":\"\\ud83d\"}}'" \
		'for _ in {1..32}; do read -r _; done; until [[ -e ~/go ]]; do sleep 0.1; done' 'head -c 17M /dev/zero; sleep 30'
	local id
	call_tool 99 run
	contains "$ANSWER" 'not strict JSON'
	for id in {1..32}; do send_request "$id" tools/call '{"name": "run"}'; done
	call_tool 33 run
	contains "$ANSWER" 'limit of 32 open calls'
	touch go
	await_answer 32
	contains "$ANSWER" 'more than 16 MiB'

	kill "$SESSION"
	printf '#!/bin/sh\n' >own/server
	open_session odd
	contains "$ANSWER" 'the server has ended'
	kill "$SESSION"
	open_session other
	contains "$ANSWER" 'no such server'
	equals "$(socat -t 5 - "UNIX-CONNECT:$MCP_SOCKET" <<<../mcp/odd)" ''
}

@test "a server is never started from a file that a box can write, or with a path in a share" {
	mkdir -p work/bin own
	printf '#!/bin/sh\ntouch ~/ran\n' | tee work/bin/server work/server.js >own/server
	printf '#!%s/work/bin/server\n' "$HOME" >own/script
	chmod +x work/bin/server own/*
	ln -s ../work/bin/server own/link
	given_box_config default "share: $HOME/work"
	refuses() { run -1 aibox mcp add bad --tools a --yes -- "${@:2}" && contains "$output" "$1"; }
	cd work
	refuses 'where a guest can change it' ./bin/server
	refuses 'where a guest can change it' ~/own/link
	refuses 'where a guest can change it' ~/own/script
	PATH=$HOME/work/bin:$PATH refuses 'outside the shares' server
	refuses 'leads into a folder' sh server.js
	refuses 'leads into a folder' ~/own/server .
	refuses 'leads into a folder' ~/own/server "--config=$HOME/own/link"
	for script in "cd $HOME/work&&make" 'node ~/work/server.js' 'node "$HOME"/work/server.js'; do refuses 'leads into a folder' sh -c "$script"; done
	refuses 'leads into a folder' ~/own/server --mount "type=bind,src=$HOME/work,dst=/app"
	refuses 'leads into a folder' sh "${HOME#/}/work/server.js"
	run -1 aibox mcp add good --tools a -- ~/own/server
	contains "$output" 'nothing was added'
	cd
	[[ ! -e ran ]]

	aibox mcp add good --tools a --yes -- own/server ~/workshop https://example.org/work
	rm ran
	given_box_config second "share: $HOME/own"
	start_mcp_door
	open_session good
	contains "$ANSWER" 'the server has ended'
	contains "$(aibox -b default mcp log --stderr)" 'where a guest can change it'
	[[ ! -e ran ]]
}

@test "a server at an address gets the token, which the agent never sees" {
	given_box_config default
	run -0 aibox mcp add remote --tools whoami --url https://api.tracker.test/mcp --yes
	contains "$output" 'aibox key set remote'
	aibox key set remote <<<"$KEY"
	run -1 aibox mcp add remote --tools whoami --url https://other.test/mcp --key anthropic --yes
	start_mcp_door
	open_session remote
	call_tool 1 whoami
	contains "$ANSWER" "you are ${KEY//?/*}"
	equals "$(upstream '.headers | [.authorization, .["mcp-session-id"], .["mcp-protocol-version"]]')" "[\"Bearer $KEY\",\"s1\",\"2025-06-18\"]"
	run -1 grep -rsF "$KEY" "$XDG_RUNTIME_DIR" ~/.local/state

	aibox key remove remote
	call_tool 2 whoami
	contains "$ANSWER" 'the user has changed it'
	kill "$SESSION"
	eventually 10 grep -q DELETE "$MOCK/requests"

	aibox config set --global mcp.shared '{tools: [a], url: "https://other.test/mcp", key: remote}'
	run -1 aibox mcp add shared --tools a --url https://api.tracker.test/mcp --key none --yes
	contains "$output" 'the settings of all boxes have a server shared'
}

@test "a real server works at an address too" {
	given_box_config default
	start_in_network env PORT=3901 "${EVERYTHING[@]}" streamableHttp &>server.log
	eventually 30 grep -q listening server.log
	run -0 aibox_in_network mcp add everything --tools echo --url http://127.0.0.1:3901/mcp --key none --yes
	lacks "$output" warning
	start_mcp_door
	open_session everything
	call_tool 1 echo '{"message": "over HTTP"}'
	contains "$ANSWER" 'Echo: over HTTP'
}
