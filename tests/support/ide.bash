# shellcheck shell=bash
# A mock IDE, and a client of the IDE bridge. Call end_started in teardown.

source "${BASH_SOURCE[0]%/*}/namespace.bash"

# Debian's, which has the websockets package.
IDE_PYTHON=/usr/bin/python3

# given_ide NAME WORKSPACE...: sets IDE to its folder (see mock_ide.py), and IDE_PID, IDE_LOCK and IDE_TOKEN.
given_ide() {
	IDE=$BATS_TEST_TMPDIR/$1 IDE_TOKEN=made-up-$SRANDOM$SRANDOM
	start "${HOST[@]}" "$IDE_PYTHON" "$AIBOX_ROOT/tests/support/mock_ide.py" --token "$IDE_TOKEN" "$IDE" "${@:2}" >"$IDE.lock"
	# shellcheck disable=SC2034 # Read by the tests.
	IDE_PID=$!
	eventually 60 test -s "$IDE.lock"
	# shellcheck disable=SC2034
	IDE_LOCK=$(<"$IDE.lock")
}

ide_got() {
	eventually "${2:-60}" grep -qF -- "$1" "$IDE/received"
}

# ide_notifies METHOD PARAMETERS
ide_notifies() {
	printf '{"jsonrpc":"2.0","method":"%s","params":%s}\n' "$1" "$2" >"$IDE/send"
}

# ide_selects PATH TEXT
ide_selects() {
	ide_notifies selection_changed "$(jq -cn --arg path "$1" --arg text "$2" '{$text, filePath: $path, fileUrl: "file://\($path)",
		selection: {start: {line: 0, character: 0}, end: {line: 0, character: 5}}}')"
}

# ide_finds URI MESSAGE...: what getDiagnostics answers from now on.
ide_finds() {
	jq -n '[$ARGS.positional | range(0; length; 2) as $at | {uri: .[$at], diagnostics: [{message: .[$at + 1], severity: "Error",
		range: {start: {line: 0, character: 0}, end: {line: 0, character: 1}}}]}]
		| {content: [{type: "text", text: tojson}]}' --args "$@" >"$IDE/getDiagnostics"
}

# given_client SOCKET [FOLDER]: what it hears is in the file HEARD.
given_client() {
	HEARD=$(mktemp -p "$BATS_TEST_TMPDIR")
	mkfifo "$HEARD.send"
	start "$IDE_PYTHON" "$AIBOX_ROOT/tests/support/ide_client.py" "$1" "/${2:+$(jq -rn --arg folder "$2" '$folder | @uri')?:3131}" \
		"$HEARD.send" >"$HEARD"
	# shellcheck disable=SC2034 # Read by the tests.
	CLIENT_PID=$!
	ask initialize '{"protocolVersion":"2025-11-25"}'
}

say() {
	timeout 60 tee "$HEARD.send" <<<"$1" >/dev/null
}

heard() {
	eventually 60 grep -qF -- "$1" "$HEARD"
}

# request METHOD PARAMETERS, then await_answer, which sets ANSWER. ask does both.
request() {
	REQUEST=request-$SRANDOM
	say "{\"jsonrpc\":\"2.0\",\"id\":\"$REQUEST\",\"method\":\"$1\",\"params\":$2}"
}

answer_is_whole() {
	# shellcheck disable=SC2034 # Read by the tests.
	ANSWER=$(grep -F -- "\"$REQUEST\"" "$HEARD") && [[ $ANSWER == *'"jsonrpc":"2.0"}' ]]
}

await_answer() {
	eventually 60 answer_is_whole
}

ask() {
	request "$@"
	await_answer
}

# call TOOL ARGUMENTS
call() {
	ask tools/call "{\"name\":\"$1\",\"arguments\":$2}"
}

# diff_of PATH [CONTENTS]: the parameters of a call to openDiff.
diff_of() {
	printf '{"name":"openDiff","arguments":{"old_file_path":"%s","new_file_path":"%s","new_file_contents":"%s","tab_name":"tab of the guest"}}' \
		"$1" "$1" "${2-proposal}"
}
