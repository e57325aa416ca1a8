#!/usr/bin/env bats
# Brokered APIs: what a rule lets through, and what cannot get round one.
# shellcheck disable=SC2016 # For the shell of in_library.

load ../support/api

@test "a rule lends the token for its methods and paths, and a box with no rule gets nothing" {
	given_apis
	github /repos/ada/app/issues
	refused 404 "does not start with a provider's name"
	call /github/repos/ada/app
	equals "$STATUS" 404
	upstream_got 0

	aibox api allow github 'get /repos/ada/app/**' 'POST /repos/*/app/issues'
	each_gets 200 /repos/ada/app /repos/ada/app/ '/repos/ada/app/contents/a%20b/c?ref=x%2Fy'
	equals "$(upstream '[.path, .headers.authorization, .headers.host]')" "[\"/repos/ada/app/contents/a%20b/c?ref=x%2Fy\",\"Bearer $KEY\",\"api.github.com\"]"
	github /repos/ada/app -I
	equals "$STATUS" 200
	github /repos/bob/app/issues --json '{"title":"x"}'
	equals "$STATUS $(upstream .body)" '200 {"title":"x"}'
	upstream_got 5

	each_gets 403 /repos/ada/apple /repos/ada /user
	github /repos/ada/app/issues -X DELETE
	refused 403 "aibox -b default api allow github 'DELETE /repos/ada/app/issues'"
	github "/x';reboot;'"
	equals "$STATUS" 400
	github "/x'\$(reboot)'"
	refused 403 "'GET PATH'"
	api gitlab.com/api/v4/user
	equals "$STATUS" 404
	upstream_got 5
	equals "$(aibox api log --json | jq -c '.[4, 5] | [.name, .call, .verdict, .detail[:39]]')" \
		$'["github","POST /repos/bob/app/issues","allowed","POST /repos/*/app/issues: status 200"]\n["github","GET /repos/ada/apple","refused","no rule allows this call. To allow it, "]'
	lacks "$(aibox api log)" ref=

	aibox api remove github 'GET /repos/ada/app/**'
	each_gets 403 /repos/ada/app
	aibox api remove github
	equals "$(aibox config get --json apis | jq -c .)" '{}'
}

@test "dot segments, encoded separators and a second host get round no rule" {
	given_apis "apis: {github: {allow: ['GET /repos/ada/app/**', 'GET /users/*/keys']}}"

	each_gets 400 /repos/ada/app/{..,%2e%2e,.%2E,..%2F..,x%2F..%2F..,%252e%252e,'..;x',..%3B,..%5C..,'..\..',%c0%ae%c0%ae,..%20,%00,%0a,%u002e}/other \
		//other.test/repos/ada/app /repos/ada/app//x '/repos/ada/app?x=é'
	each_gets 403 /repos/ada%2Fapp /users/a%2Fb/keys /users/a%3F/keys /users/a%23/keys /REPOS/ada/app /@other.test/
	github / --request-target https://other.test/repos/ada/app
	equals "$STATUS" 400
	api other.test/repos/ada/app
	equals "$STATUS" 404
	upstream_got 0

	github '/r%65pos/ada/app/branches/a%2fb[1]' -H 'X-Forwarded-Host: other.test' -H 'X-Original-URL: /user' -H 'Cookie: a=b' -H 'X-GitHub-Api-Version: 1'
	equals "$(upstream '[.path, (.headers | keys)]')" \
		'["/repos/ada/app/branches/a%2Fb%5B1%5D",["accept","accept-encoding","authorization","host","user-agent","x-github-api-version"]]'
}

@test "no header, parameter, form, part or JSON member turns a POST into another method" {
	given_apis "apis: {github: {allow: ['POST /x']}}"
	local form
	for form in _method=DELETE 'a=1;%5Fmethod=DELETE' '[_method]=DELETE' .method=DELETE x-http-method-override=DELETE; do
		github "/x?$form" -X POST
		refused 400 "change the request's method"
		github /x -d "$form"
		refused 400 "change the request's method"
		github /x -d "$form" -H Content-Type:
		equals "$STATUS" 400
	done
	github /x -F a=1 -F _method=DELETE
	equals "$STATUS" 400
	printf -- '--b\r\nContent-Disposition: form-data; name="_m\\ethod"\r\n\r\nDELETE\r\n--b--\r\n' >odd
	github /x -H 'Content-Type: multipart/form-data; boundary=b' --data-binary @odd
	equals "$STATUS" 400
	github /x --json '{"a": [1], "\u005fmethod": "DELETE"}'
	equals "$STATUS" 400
	github '/x?access_token=other' -X POST
	refused 400 'a login of its own'
	upstream_got 0

	github '/x?method=merge' -d 'method=squash&body=_method' -H 'X-HTTP-Method-Override: DELETE' -H 'X-Method-Override: DELETE'
	equals "$STATUS $(upstream '[.method, (.headers | keys[] | select(test("method")))]')" '200 ["POST"]'
	github /x --json '{"body": "_method=DELETE", "a": {"_method": 1}}'
	equals "$STATUS" 200
	head -c 5M /dev/urandom >'a file'
	github /x -F title=a -F 'file=@a file'
	equals "$STATUS" 200
	github /x --data-binary '@a file' -H 'Content-Type: application/octet-stream' -H 'Transfer-Encoding: chunked'
	equals "$(upstream .sum)  -" "$(sha256sum <'a file')"
}

@test "replies lose the token and cookies, a redirect goes back to the guest, and pages and streams work" {
	given_apis 'apis: {github: {allow: ["read:ada/app"]}}'
	local stars=${KEY//?/*} reader

	github /repos/ada/app/quote
	equals "$BODY" "it is $stars"
	contains "$HEAD" "X-Seen: $stars"
	lacks "$HEAD" session=
	github /repos/ada/app/quote-in-pieces
	equals "$BODY" "it is $stars"
	github /repos/ada/app/redirect
	equals "$STATUS" 302
	contains "$HEAD" 'Location: https://other.test/elsewhere'
	upstream_got 3
	rm body && touch body
	github /repos/ada/app/unchanged
	equals "$STATUS $BODY" '304 '
	github /repos/ada/app/issues
	contains "$HEAD" 'Link: <https://api.github.com/repos/ada/app/issues?page=2>; rel="next"'

	rm -f "$MOCK/release"
	start guest /repos/ada/app/events -N -H 'Host: api.github.com' >events
	reader=$!
	eventually 10 grep -q first events
	lacks "$(<events)" last
	touch "$MOCK/release"
	wait "$reader"
	contains "$(<events)" last
}

@test "GraphQL is off until named, whatever the rules for paths say, and a query is not a mutation" {
	given_apis "apis: {github: {allow: ['GET /**', 'POST /**']}}"
	local query='{"query": "query { viewer { login mutationType } }", "variables": {"a": "mutation"}}' document path

	for path in /graphql /GraphQL /graphql/ /graphql.json /graph%71l /api/graphql /graphql%2F; do
		graphql "$query" "$path"
		refused 403 'api allow github graphql-query'
	done
	run -0 aibox api allow github graphql-query
	contains "$output" "only the token's own scope limits it"
	each_gets 403 '/graphql?query=mutation{x}'
	for document in 'mutation{x}' 'query A{a} mutation B{b}' '#\rmutation{x}' '\u006dutation{x}' 'query{a(b:\"\"\"\")}mutation{x}'; do
		graphql "{\"query\": \"$document\"}"
		refused 403 'graphql-mutation'
	done
	for document in "[$query]" '{"query":"{a}","query":"mutation{x}"}' '{"query":"{a}","extensions":{"persistedQuery":1}}' '{"Query":"mutation{x}"}'; do
		graphql "$document"
		equals "$STATUS" 400
	done
	github /graphql -d '{"query":"{a}&query=mu%74ation{x}"}'
	equals "$STATUS" 400
	upstream_got 0

	graphql "$query"
	contains "$BODY" '"login": "ada"'
	each_gets 200 /repos/graphql/graphql
	aibox config set providers.tracker '{upstream: "https://api.tracker.test", api: http, profile: npm}'
	aibox api allow tracker read
	api api.tracker.test/graphql/-/graphql-16.0.0.tgz 2>/dev/null
	equals "$STATUS" 200
	run -0 aibox api allow github graphql-mutation
	contains "$output" 'past the git gate'
	graphql '{"query": "mutation{x}"}'
	equals "$STATUS" 200
}

@test "no shipped set writes to a repository" {
	given_apis 'apis: {github: {allow: [read, search, issues, pulls]}, gitlab: {allow: ["read:ada/app"]}}'
	local method path
	for path in contents/a git/refs git/refs/heads/main git/commits merges merge-upstream pulls/1/{merge,update-branch,reviews} releases keys hooks \
		branches/main/rename dispatches actions/workflows/1/dispatches ''; do
		for method in POST PUT PATCH DELETE; do
			github "/repos/ada/app${path:+/$path}" -X "$method"
			equals "$method $path $STATUS" "$method $path 403"
		done
	done
	api gitlab.com/api/v4/projects/ada%2Fapp/merge_requests/1/notes -d body=/merge
	equals "$STATUS" 403
	api gitlab.com/api/v4/projects/ada%2Fapp/variables
	equals "$STATUS" 403
	api gitlab.com/ada/app.git/git-receive-pack -X POST
	refused 403 'only /api/v4 of this host'
	upstream_got 0

	github /repos/ada/app/pulls --json '{}'
	equals "$STATUS" 200
	api gitlab.com/api/v4/projects/ada%2fapp/merge_requests
	equals "$STATUS" 200
}

@test "with approval, a read passes, and a write goes out once, as it was shown, only after a yes" {
	given_apis
	aibox api allow github read issues --approve
	local sender body=$'{"title": "Hi \\u001b[2J \342\200\256"}'
	post() { guest /repos/ada/app/issues -H 'Host: api.github.com' --json "$1" -w ' %{http_code}' >"$2"; }
	each_gets 200 /user

	start post "$body" first
	sender=$!
	await_item
	run -0 aibox inbox "$ID"
	contains "$output" $'POST https://api.github.com/repos/ada/app/issues\n'
	contains "$output" '{"title": "Hi \u001b[2J \u{202e}"}'
	lacks "$output" "$KEY"
	post "$body" second
	contains "$(<second)" 'waiting for the user already'
	run -1 aibox inbox approve "$ID"
	run -2 aibox inbox approve "$ID" --always --yes
	upstream_got 1
	aibox inbox approve "$ID" --yes
	wait "$sender"
	equals "$(upstream .sum)  -" "$(printf %s "$body" | sha256sum)"
	run -1 aibox inbox approve "$ID" --yes
	contains "$output" 'nothing waits'

	start post '{"title": "two"}' rejected
	sender=$!
	await_item
	aibox inbox reject "$ID"
	wait "$sender"
	contains "$(<rejected)" 'the user said no'

	start post '{"title": "three"}' withdrawn
	sender=$!
	await_item
	aibox api remove github issues
	aibox inbox approve "$ID" --yes
	wait "$sender"
	contains "$(<withdrawn)" 'no rule allows'
	upstream_got 2
	equals "$(aibox api log --json | jq -r '.[].verdict' | xargs)" 'allowed refused approved refused refused'
	equals "$(in_library inbox/call-log 'call_log_summary_json api 0' | jq -c '.[] | [.name, .sent, .refused, .calls[0].call]')" \
		'["github",2,3,"POST /repos/ada/app/issues"]'
}

@test "a held write leaves the inbox with its sender or its door, and one that is too large to show is refused" {
	given_apis "apis: {github: {approve: ['PUT /x']}}"
	start curl -s --unix-socket "$SOCKET" -X PUT http://api.github.com/x
	await_item
	kill "${STARTED[-1]}"
	eventually 10 inbox_holds 0
	head -c 17M /dev/zero >large
	github /x -T large
	refused 413 '16 MiB'
	start curl -s --unix-socket "$SOCKET" -X PUT http://api.github.com/x
	await_item
	kill -KILL "$BROKER"
	eventually 10 inbox_holds 0
	upstream_got 0
}

@test "a call whose body is still on its way does not outlive its rule" {
	given_apis "apis: {github: {allow: ['POST /x', 'GET /y']}}"
	local change sender
	for change in 'allow github' 'remove github'; do
		printf 'POST /x HTTP/1.1\r\nHost: api.github.com\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n' >request
		start socat -t 0.05 'OPEN:request,ignoreeof!!CREATE:reply' "UNIX-CONNECT:$SOCKET"
		sender=$!
		eventually 10 grep -qs '100 Continue' reply
		if [[ $change == allow* ]]; then aibox api allow github 'POST /x' --approve; else aibox api remove github 'POST /x'; fi
		printf x >>request
		wait "$sender"
		contains "$(<reply)" 'HTTP/1.1 403'
		rm reply
		aibox api allow github 'POST /x'
	done
	upstream_got 0
}

@test "a rule ends at its time, with 'network: none', and for a task or a locked box" {
	given_apis
	aibox api allow github 'GET /user' --for 1h
	each_gets 200 /user
	lacks "$(<~/.config/aibox/boxes/default.yaml)" user
	aibox config set network none
	github /user
	refused 403 'set to none'
	aibox config unset network
	aibox api allow github 'GET /user' --for 1s
	has_expired() { github /user && [[ $STATUS != 200 ]]; }
	eventually 10 has_expired

	aibox api allow github 'GET /user'
	each_gets 200 /user
	run -1 aibox api allow github 'GET /user' --for 1h
	contains "$output" 'already, with no time limit'
	local kind
	for kind in task locked; do
		touch "$HOME/.local/share/aibox/boxes/default/$kind"
		in_library 'settings/read keys/broker.door' 'config_load; broker_door_configure'
		each_gets 404 /user
		rm "$HOME/.local/share/aibox/boxes/default/$kind"
	done
}

@test "a user's own profile sets the address, the header and the sets, and its token is not lent to the models' paths" {
	given_apis 'providers:' '  tracker:' '    upstream: https://api.tracker.test/v1' '    api: http' '    header: X-Api-Key' \
		'    headers: [X-Team]' '    variables: [TRACKER_TOKEN]' "    sets: {tickets: ['GET /tickets/**']}"
	call /tracker/v1/models
	equals "$STATUS" 404
	aibox api allow tracker tickets

	api api.tracker.test/v1/tickets/7 -H 'X-Team: a'
	equals "$(upstream '.headers | [.["x-api-key"], .authorization, .["x-team"]]')" "[\"$KEY\",null,\"a\"]"
	call /tracker/tickets/8
	equals "$(upstream .path)" /v1/tickets/8
	api api.tracker.test/v10/tickets/7
	equals "$STATUS" 403
	mkdir guest
	in_library 'settings/read api/api.guest' 'config_load; api_guest_settings "$1"' "$HOME/guest"
	equals "$(<guest/apis)" 'api.tracker.test 443 0'
	contains "$(<guest/apis.sh)" 'TRACKER_TOKEN=aibox-placeholder'
	run -1 grep -r "$KEY" guest
	equals "$(aibox status --json | jq -r '.usage[].provider' | xargs)" 'anthropic openai'
}

@test "a faulty rule changes nothing and says what to do, and a model's provider called github stays one" {
	given_box_config default
	local before
	before=$(<~/.config/aibox/boxes/default.yaml)
	refuses() { run "-$1" aibox api "${@:3}" && contains "$output" "$2"; }
	refuses 1 "did you mean 'github'" allow githib read
	refuses 1 "model's provider" allow anthropic read
	refuses 1 'it has: issues pulls read search' allow github read write
	refuses 1 'has the form */*' allow github issues:ada/app/git/refs
	refuses 2 'in quotes' allow github GET /user
	refuses 1 'dot segment' allow github 'GET /a/../b'
	refuses 1 'whole segment' allow github 'GET /a*'
	refuses 1 "no '/' at its start" allow github 'GET https://api.github.com/user'
	refuses 1 'the methods are' allow github 'TRACE /'
	refuses 1 'names no npm registry' allow npm read
	refuses 1 'has no rule' remove github
	equals "$(<~/.config/aibox/boxes/default.yaml)" "$before"

	run -0 aibox api allow github read
	contains "$output" 'aibox key set github'
	aibox key set github <<<"$KEY"
	aibox api allow github read --approve
	equals "$(aibox api list --json | jq -c '.[] | select(.name == "github") | [.has_key, (.rules[] | .rule, .approve)]')" '[true,"read",true]'
	aibox config set providers.github.upstream https://models.example.org
	equals "$(aibox config get providers.github.api)" openai
	contains "$(aibox api list)" 'never in force'
}
