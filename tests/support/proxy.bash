# shellcheck shell=bash
# The real proxy with no VM, in a private network with tests/support/proxy_mock.py. As in a guest,
# 127.0.0.1:3128 leads to its socket.
# shellcheck disable=SC2034 # The tests read these variables.

load ../support/common
load ../support/namespace

HOSTS=(
	{good,other,www.good,deep.www.good,notgood,api.provider}.test=203.0.113.5 six.test=2001:db8:1::5
	corp.test=10.9.0.5 loop.test=127.0.0.1 link.test=169.254.7.7 own.test=198.51.100.1 neighbour.test=198.51.100.9
	mixed.test=127.0.0.1 mixed.test=203.0.113.6 halfdead.test=2001:db8:99::1 halfdead.test=203.0.113.7
	dead.test=192.0.2.1
)

setup_file() {
	export MOCK=$BATS_FILE_TMPDIR NETWORK
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=mock \
		-addext subjectAltName=DNS:good.test,DNS:other.test,DNS:corp.test,IP:203.0.113.5 \
		-keyout "$MOCK/server.key" -out "$MOCK/server.pem" 2>/dev/null
	ulimit -S -n "$(ulimit -H -n)"
	start "$AIBOX_ROOT/tests/support/private-network" "${HOSTS[@]}" -- \
		python3 "$AIBOX_ROOT/tests/support/proxy_mock.py" "$MOCK"
	NETWORK=$!
	eventually 20 test -s "$MOCK/ready"
	start_in_network env -C "$MOCK" socat -t 30 TCP-LISTEN:3128,bind=127.0.0.1,fork UNIX-CONNECT:proxy.sock 2>/dev/null
	eventually 20 listens 3128
}

teardown_file() {
	end_started
}

setup() {
	STARTED=()
	given_home
	: >"$MOCK/requests"
	: >"$MOCK/questions"
}

teardown() {
	end_started
	remove_home
}

in_network() {
	nsenter --target "$NETWORK" --user --net --mount --preserve-credentials --wd="$PWD" "$@"
}

start_in_network() {
	start nsenter --target "$NETWORK" --user --net --mount --preserve-credentials --wd="$PWD" "$@"
}

listens() {
	[[ $(in_network ss -Hltn "sport = :$1") ]]
}

# given_proxy [CONFIG LINE...]: starts the door of box 'default'. PROXY is its process.
given_proxy() {
	given_box_config default "$@"
	RUN=$(in_library '' 'echo "$BOX_RUN"')
	SOCKET=$RUN/doors/proxy.sock POLICY=$RUN/proxy/policy
	ln -sf "$SOCKET" "$MOCK/proxy.sock"
	start_in_network "$AIBOX_ROOT/services/host/door" default proxy
	PROXY=$!
	eventually 20 test -S "$SOCKET"
}

# The confined child, which faces the guest.
server_process() {
	local children
	children=$(<"/proc/$PROXY/task/$PROXY/children")
	echo "${children% }"
}

net() {
	in_network "$AIBOX_ROOT/aibox" net "$@"
}

fetch() {
	in_network curl -q -sS --max-time 20 --proxy 127.0.0.1:3128 --noproxy '' --cacert "$MOCK/server.pem" "$@"
}

# send FORMAT [ARGUMENT...]: sends those bytes, ends its side, and prints all of the answer.
send() {
	# shellcheck disable=SC2059 # The format is the request.
	printf "$@" | socat -t 20 - "UNIX-CONNECT:$SOCKET"
}

# answers STATUS HOST:PORT...: a CONNECT to each gets that status.
answers() {
	local target answer
	for target in "${@:2}"; do
		answer=$(send 'CONNECT %b HTTP/1.1\r\n\r\n' "$target")
		equals "$target ${answer:9:3}" "$target $1" || return
	done
}

# hold NAME SOCKET [FORMAT]: keeps a connection open, with its answer in the file NAME. HELD is its process.
hold() {
	# shellcheck disable=SC2059 # The format is the request.
	printf "${3-}" >"$1.request"
	start socat -t 0.05 "OPEN:$1.request,ignoreeof!!CREATE:$1" "UNIX-CONNECT:$2"
	HELD=$!
}

client() {
	python3 "$AIBOX_ROOT/tests/support/proxy_clients.py" "$SOCKET" "$@"
}
