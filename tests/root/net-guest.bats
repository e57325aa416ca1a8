#!/usr/bin/env bats
# Loading a BPF program takes real root. Each test has a network of its own, with only loopback.

load ../support/common
load ../support/namespace

setup() {
	given_home
	PROGRAM=$AIBOX_ROOT/build/bin/aibox-guest-net
	hold_namespaces unshare --net --mount
	GUEST=(nsenter --target "$!" --net --mount "--wd=$HOME")
	echo 'nameserver 198.18.0.1' >resolv.conf
	guest mount --bind "$HOME/resolv.conf" /etc/resolv.conf
	start_relay
	start "${GUEST[@]}" python3 "$AIBOX_ROOT/tests/support/connect_proxy.py" targets
	PROXY=$!
	eventually 5 listening 3128
}

teardown() {
	end_started
	remove_home
}

guest() {
	timeout 30 "${GUEST[@]}" "$@"
}

listening() {
	[[ -n $(guest ss -Hltn "sport = :$1") ]]
}

start_relay() {
	rm -f notify ready
	start socat -u UNIX-RECV:notify CREATE:ready
	eventually 5 test -S notify
	start "${GUEST[@]}" env "NOTIFY_SOCKET=$HOME/notify" "$PROGRAM" names 2>>journal
	RELAY=$!
	eventually 5 grep -qx READY=1 ready
}

given_web_server() {
	echo 'a page' >page
	start "${GUEST[@]}" python3 -m http.server --bind "$1" "$2" 2>/dev/null
	eventually 5 listening "$2"
}

# A bridge and a network behind it, as Docker makes them.
given_container() {
	hold_namespaces "${GUEST[@]}" unshare --net
	CONTAINER=(nsenter --target "$!" --net --mount "--wd=$HOME")
	guest ip -batch - <<-EOF
		link add docker0 up type bridge
		address add 172.17.0.1/16 dev docker0
		link add veth0 up master docker0 type veth peer name eth0 netns $!
	EOF
	"${CONTAINER[@]}" ip -batch - <<-EOF
		link set lo up
		link set eth0 up
		address add 172.17.0.2/16 dev eth0
		route add default via 172.17.0.1
	EOF
}

address_of() {
	guest python3 -c 'import socket, sys; print(socket.gethostbyname(sys.argv[1]))' "$1"
}

@test "curl and Node's fetch reach a host by name, and a literal address goes as it is" {
	given_web_server 127.0.0.1 80

	equals "$(guest curl -sS --noproxy '*' http://Curl.Test/page)" 'a page'
	equals "$(guest node -e 'fetch("http://node.test/page").then(r => r.text()).then(console.log)')" 'a page'
	equals "$(guest curl -sS --noproxy '*' http://192.0.2.7/page)" 'a page'

	equals "$(<targets)" $'curl.test:80\nnode.test:80\n192.0.2.7:80'
}

@test "git clones over ssh" {
	git init -q origin
	git -C origin -c user.name=test -c user.email=test@example.test commit -q --allow-empty -m first
	ssh-keygen -q -t ed25519 -N '' -f key
	guest sh -c 'mount -t tmpfs none /run && mkdir -m 755 /run/sshd'
	start "${GUEST[@]}" /usr/sbin/sshd -D -f /dev/null -h "$HOME/key" -o ListenAddress=127.0.0.1 \
		-o "AuthorizedKeysFile=$HOME/key.pub" -o StrictModes=no -o UsePAM=yes
	eventually 5 listening 22
	echo "git.test $(<key.pub)" >known

	guest git -c "core.sshCommand=ssh -F none -i $HOME/key -o UserKnownHostsFile=$HOME/known" \
		clone -q "git.test:$HOME/origin" clone

	equals "$(git -C clone log --format=%s)" first
	equals "$(<targets)" git.test:22
}

@test "a server may speak first, and still answers after the client has half-closed" {
	run -0 guest python3 -c '
import socket
server = socket.create_connection(("mail.test", 25))
print(server.recv(6).decode(), end="")
server.sendall(bytes(5000000))
server.shutdown(socket.SHUT_WR)
print(server.makefile().read(), end="")'

	equals "$output" $'hello\n5000000'
}

@test "bulk data arrives intact both ways" {
	head -c 20M /dev/urandom >sent
	guest socat -t 10 - TCP4:echo.test:7 <sent >received
	cmp sent received
}

@test "idle connections cost no wake-up, and all work afterwards" {
	run -0 guest python3 -c '
import glob, socket, sys, time
def switches():
    return [line for path in sorted(glob.glob(f"/proc/{sys.argv[1]}/task/*/status"))
            for line in open(path) if "ctxt" in line]
def echoes():
    return sum(each.send(b"x") and each.recv(1) == b"x" for each in idle)
idle = [socket.create_connection((f"host{n}.test", 7)) for n in range(300)]
echoes()
time.sleep(0.5)
before = switches()
time.sleep(1.5)
print(before == switches(), echoes())' "$RELAY"

	equals "$output" 'True 300'
}

@test "a reset is passed on as a reset" {
	run -56 guest curl -sS --noproxy '*' http://broken.test:9/
	contains "$output" 'reset by peer'
}

@test "a refusal shows in HTTP, in TLS, in ssh, as a reset elsewhere, and in the log" {
	run -0 guest curl -sS --noproxy '*' -w '%{http_code}' http://blocked.test/
	contains "$output" $'aibox net allow blocked.test\n403'
	run -35 guest curl -sS --noproxy '*' https://blocked.test/
	contains "$output" 'access denied'
	run -255 guest ssh -F none blocked.test true
	contains "$output" 'Ask for: aibox net allow blocked.test'
	run -1 guest python3 -c 'import socket; socket.create_connection(("blocked.test", 5432), 5).recv(1)'
	contains "$output" ConnectionResetError

	contains "$(<journal)" 'blocked.test:5432: HTTP/1.1 403 Forbidden: blocked.test is not allowed. Ask for:'
}

@test "without the proxy, or with an address that stands for nothing, a connection fails and the log says why" {
	kill "$PROXY"
	wait "$PROXY" || true
	for host in allowed.test 198.19.0.9; do
		run -1 guest python3 -c "import socket; socket.create_connection(('$host', 7), 5).recv(1)"
		contains "$output" ConnectionResetError
	done

	contains "$(<journal)" 'allowed.test:7: no answer from the proxy (Connection refused)'
	contains "$(<journal)" '198.19.0.9:7: this address stands for no name'
}

@test "DNS answers over TCP as over UDP, and has no IPv6 address to give" {
	address=$(address_of one.test)
	[[ $address == 198.18.* && $address != "$(address_of two.test)" ]]
	equals "$(RES_OPTIONS=use-vc address_of one.test)" "$address"

	run -1 guest python3 -c 'import socket; socket.getaddrinfo("one.test", 80, socket.AF_INET6)'
	contains "$output" 'No address associated'
}

@test "the guest's own name leads to loopback" {
	run -0 guest getent -s dns hosts "$HOSTNAME" app.localhost
	equals "$(awk '{ print $1 }' <<<"$output")" $'127.0.0.1\n127.0.0.1'
}

@test "an address still leads to its name after a restart" {
	address=$(address_of kept.test)
	kill -KILL "$RELAY"
	wait "$RELAY" || true
	start_relay

	equals "$(echo again | guest socat -t 5 - "TCP4:$address:7")" again
	equals "$(<targets)" kept.test:7
	equals "$(guest ip rule | grep -c 'lookup 198')" 1
}

@test "a second copy is refused" {
	run -1 guest "$PROGRAM" names
	contains "$output" 'another copy is running'
}

@test "servers can bind the usual ports, even while a connection to the same port is relayed" {
	run -0 guest python3 -c '
import socket
relayed = socket.create_connection(("mail.test", 25))
relayed.recv(6)
held = [socket.create_server(("0.0.0.0", port)) for port in (25, 53, 80, 443, 8080)]
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("0.0.0.0", 53))
print(socket.create_connection(("other.test", 25), 5).recv(5).decode())'

	equals "$output" hello
}

@test "the guest's own services are left alone, and UDP to the outside fails at once" {
	given_web_server 0.0.0.0 8080
	for host in 127.0.0.1 127.9.9.9 198.18.0.1; do
		equals "$(guest curl -sS --noproxy '*' "http://$host:8080/page")" 'a page'
	done
	run -7 guest curl -sS --noproxy '*' http://127.0.0.1:8081/
	run -1 guest python3 -c 'import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("192.0.2.7", 443))'

	contains "$output" 'Network is unreachable'
	[[ ! -e targets ]]
}

@test "a container is served, while traffic on its bridge is left alone" {
	given_container
	given_web_server 0.0.0.0 8080
	start "${CONTAINER[@]}" socat TCP4-LISTEN:81,fork 'SYSTEM:echo container'

	equals "$("${CONTAINER[@]}" curl -sS -m 10 --noproxy '*' http://172.17.0.1:8080/page)" 'a page'
	equals "$(guest socat -u TCP4:172.17.0.2:81,retry=20,interval=0.1 -)" container
	[[ ! -e targets ]]

	for host in outside.test 192.0.2.7; do
		equals "$("${CONTAINER[@]}" curl -sS -m 10 --noproxy '*' "http://$host:8080/page")" 'a page'
	done
	equals "$(<targets)" $'outside.test:8080\n192.0.2.7:8080'
}

@test "a bridge's address is relayed once the bridge has gone" {
	given_container
	run -7 guest curl -sS --noproxy '*' http://172.17.0.1:7/
	guest ip link delete docker0

	equals "$(echo far | guest socat -t 5 - TCP4:172.17.0.1:7)" far
}
