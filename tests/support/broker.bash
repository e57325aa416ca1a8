# shellcheck shell=bash
# A real broker with no VM. It runs in a private network where the providers' own names lead to a
# mock with a certificate from a private authority, and curl stands in for the guest.
# shellcheck disable=SC2034 # The tests read these variables.

load ../support/common
load ../support/certificate
load ../support/namespace

KEY=sk-test-4f9a1c77e2b05d3868aa
MOCK_ADDRESS=203.0.113.10

setup_file() {
	local names=(api.anthropic.com api.openai.com api.deepseek.com)
	export MOCK=$BATS_FILE_TMPDIR NETWORK
	make_certificate "$MOCK" "${names[@]}"
	start "$AIBOX_ROOT/tests/support/private-network" "${names[@]/%/=$MOCK_ADDRESS}" "other.test=$MOCK_ADDRESS" -- \
		python3 "$AIBOX_ROOT/tests/support/mock_model.py" --address "$MOCK_ADDRESS" --port 443 \
		--tls-cert "$MOCK/server.pem" --tls-key "$MOCK/server.key" --log "$MOCK/requests" >"$MOCK/port"
	NETWORK=$!
	eventually 20 test -s "$MOCK/port"
}

teardown_file() {
	end_started
}

setup() {
	STARTED=()
	given_home
	: >"$MOCK/requests"
	KEYS=$HOME/.local/share/aibox/keys
	LEDGER=$HOME/.local/share/aibox/boxes/default/usage
	TODAY=$(env -u TZ date +%F)
	mkdir -p "$KEYS" "$HOME/.config/aibox"
	printf 'ca-certs: [%s]\n' "$MOCK/ca.pem" >"$HOME/.config/aibox/config.yaml"
	printf 'aibox-secret 1 key\n%s\n' "$KEY" | tee "$KEYS"/{anthropic,openai} >/dev/null
}

teardown() {
	end_started
	remove_home
}

start_in_network() {
	start nsenter --target "$NETWORK" --user --net --mount --preserve-credentials "$@"
}

answers() {
	curl -s -o /dev/null --unix-socket "$SOCKET" http://broker/
}

# start_broker BOX: sets BROKER to its process and SOCKET to its socket.
start_broker() {
	# shellcheck disable=SC2016 # Expanded by in_library.
	SOCKET=$(AIBOX_BOX=$1 in_library '' 'echo "$BOX_RUN/doors/broker.sock"')
	local door=("$AIBOX_ROOT/services/host/door" "$1" broker)
	# The door's own script would drop the variable.
	[[ -z ${AIBOX_TEST_LANDLOCK_ABI-} ]] ||
		door=(env "AIBOX_BOX=$1" bash -c "$(declare -f in_library | sed 's/bash -c/exec &/'); in_library 'settings/read keys/broker.door' 'config_load; broker_door_serve'")
	start_in_network "${door[@]}" 2>>"$HOME/broker.log"
	BROKER=$!
	eventually 20 answers
}

# given_broker [CONFIG_LINE...]
given_broker() {
	given_box_config default "$@"
	start_broker default
}

given_cap() {
	given_broker "providers: {anthropic: {daily-tokens: $1}, openai: {daily-tokens: $1}}"
}

server_process() {
	pgrep -P "$BROKER" -x aibox-broker
}

# guest PATH [CURL_ARGUMENT...]
guest() {
	curl -sS --max-time 30 --unix-socket "$SOCKET" "http://127.0.0.1:3129$1" "${@:2}"
}

# call PATH [CURL_ARGUMENT...]: sets STATUS, HEAD and BODY.
call() {
	STATUS=$(guest "$@" -o "$HOME/body" -D "$HOME/head" -w '%{http_code}')
	HEAD=$(<"$HOME/head") BODY=$(<"$HOME/body")
}

# body PROMPT [MEMBERS]: a request that all three of the mock's APIs accept. The prompt steers the mock.
body() {
	printf '{"model":"m","messages":[{"role":"user","content":"%s"}]%s}' "$1" "${2:+,$2}"
}

# ask [PROMPT [MEMBERS [CURL_ARGUMENT...]]]: a call to Anthropic's Messages.
ask() {
	call /anthropic/v1/messages -d "$(body "${1-hello}" "${2-}")" "${@:3}"
}

served() {
	equals "$STATUS" 200 && contains "$BODY" MOCK_DONE
}

# refused STATUS TEXT
refused() {
	equals "$STATUS" "$1" && contains "$BODY" "$2"
}

# upstream FILTER: jq's result for the last request that reached the mock.
upstream() {
	tail -n 1 "$MOCK/requests" | jq -cr "$1"
}

upstream_got() {
	equals "$(wc -l <"$MOCK/requests")" "$1"
}

spent_is() {
	equals "$("$AIBOX_ROOT/build/bin/aibox-broker" between "$LEDGER" 0 0)" "$1"
}
