# shellcheck shell=bash
# The real broker with no VM, as in broker.bash, before tests/support/mock_api.py. curl stands in for the guest's TLS server.
# shellcheck disable=SC2034 # The tests read these variables.

load ../support/broker
load ../support/inbox

setup_file() {
	local names=(api.github.com gitlab.com api.tracker.test other.test)
	export MOCK=$BATS_FILE_TMPDIR NETWORK
	make_certificate "$MOCK" "${names[@]}"
	start "$AIBOX_ROOT/tests/support/private-network" "${names[@]/%/=$MOCK_ADDRESS}" -- \
		python3 "$AIBOX_ROOT/tests/support/mock_api.py" "$MOCK" "$MOCK_ADDRESS" 443 >"$MOCK/ready" 2>/dev/null
	NETWORK=$!
	eventually 20 test -s "$MOCK/ready"
}

# given_apis [CONFIG LINE...]: with a token for github, gitlab and tracker.
given_apis() {
	tee "$KEYS"/{github,gitlab,tracker} <"$KEYS/openai" >/dev/null
	given_broker "$@"
}

# api HOST/PATH [CURL_ARGUMENT...]: as call.
api() {
	call "/${1#*/}" --path-as-is --globoff -H "Host: ${1%%/*}" -H 'Authorization: Bearer aibox-placeholder' "${@:2}"
}

github() {
	api "api.github.com$1" "${@:2}"
}

# each_gets STATUS PATH...: of GitHub.
each_gets() {
	local path
	for path in "${@:2}"; do
		github "$path"
		equals "$path $STATUS" "$path $1" || return
	done
}

graphql() {
	github "${2-/graphql}" -H 'Content-Type: application/json' -d "$1"
}
