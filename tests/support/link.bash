# shellcheck shell=bash
# Boxes with the real tunnel and a stand-in guest, on a host that has a network of its own.
# Call given_host in setup and remove_host in teardown.

load ../support/common
load ../support/namespace

given_host() {
	given_home
	hold_namespaces unshare --user --map-root-user --net --mount
	HOST_ADMIN=(nsenter --target "$!" --user --net --mount --preserve-credentials "--wd=$HOME")
	HOST=("${HOST_ADMIN[@]}" unshare "--map-user=$EUID" "--map-group=$(id -g)")
	PATH=$PATH:/usr/sbin
	"${HOST_ADMIN[@]}" ip link set lo up
	LINKED_BOXES=()
}

remove_host() {
	local box
	for box in "${LINKED_BOXES[@]}"; do AIBOX_BOX=$box in_library vm/link 'process_stop tunnel; link_stop_children'; done
	end_started
	remove_home
}

host() {
	timeout --foreground 60 "${HOST[@]}" "$@"
}

aibox() {
	host "$AIBOX_ROOT/aibox" "$@"
}

# host_library 'LIBRARY...' CODE [ARGUMENT...]: in_library, on that host.
host_library() {
	host bash -c "$(declare -f in_library); in_library \"\$@\"" host_library "$@"
}

# given_guest NAME [CONFIG_LINE...]: a box that runs, with its tunnel stopped.
given_guest() {
	local run
	given_box_config "$@"
	LINKED_BOXES+=("$1")
	mkdir -p "$BATS_TEST_TMPDIR/$1-home"
	# shellcheck disable=SC2016 # For the library's shell.
	run=$(AIBOX_BOX=$1 in_library vm/link 'mkdir -p "$BOX_RUN"; link_make_keys; link_write_config
		echo process >"$BOX_RUN/supervisor"; marker_set ready; marker_set layout; echo "$BOX_RUN"')
	start "$AIBOX_ROOT/tests/support/stand-in-guest" "$run" "${XDG_DATA_HOME:-$HOME/.local/share}/aibox/boxes/$1/ssh" "$BATS_TEST_TMPDIR/$1-home"
	AIBOX_BOX=$1 in_library base/process "process_record qemu $!"
	eventually 10 test -S "$run/link.sock"
	[[ $1 != default ]] || BOX_RUN=$run
}

given_linked_box() {
	given_guest "$@"
	aibox -b "$1" tunnel start
}

guest() {
	# shellcheck disable=SC2016 # For the library's shell.
	in_library vm/link 'link_run 30 "$1"' "$1"
}

# given_guest_server PORT TEXT [6]: greets each connection with TEXT, then echoes. On 127.0.0.1, or ::1.
given_guest_server() {
	local listen=TCP4-LISTEN:$1,bind=127.0.0.1
	[[ ${3-} != 6 ]] || listen="TCP6-LISTEN:$1,bind=[::1]"
	guest "socat '$listen,fork,reuseaddr' 'SYSTEM:echo $2; cat' </dev/null >/dev/null 2>&1 &
		for try in {1..200}; do ss -Hltn 'sport = :$1' | grep -q . && exit; sleep 0.02; done; exit 1"
}

# given_host_server PORT [ADDRESS]: another program on the host. Its process is $!.
given_host_server() {
	start "${HOST[@]}" socat "TCP4-LISTEN:$1,bind=${2:-127.0.0.1},fork,reuseaddr" 'SYSTEM:echo stranger'
	eventually 5 host_listens "${2:-127.0.0.1}:$1"
}

host_listens() {
	[[ -n $(host ss -Hltn "src $1") ]]
}

# greeting PORT: what the server behind that port of the host says.
greeting() {
	host socat -t 5 - "TCP:127.0.0.1:$1" </dev/null 2>/dev/null
}

greets() {
	[[ $(greeting "$1") == "$2" ]]
}

# service_field NAME FILTER
service_field() {
	aibox service list --json | jq -c --arg name "$1" ".[] | select(.name == \$name) | $2"
}

recorded_pid() {
	cut -d ' ' -f 1 "$BOX_RUN/$1.pid"
}
