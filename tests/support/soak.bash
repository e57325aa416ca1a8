# shellcheck shell=bash
# A home for faults, and what must hold after each: no data lost, nothing left over, and a true status.

source "${BASH_SOURCE[0]%/*}/box.bash"
source "${BASH_SOURCE[0]%/*}/namespace.bash"

ORIGIN=http://allowed.example.org:8051
ENTER=()

# A limit that nothing here uses marks every process of the product, since it outlasts a new session,
# a cleared environment and new namespaces.
aibox() {
	"${ENTER[@]}" prlimit --rttime="$MARK" "$AIBOX_ROOT/aibox" "$@" 3>&-
}

given_soak_home() {
	export MARK=$((10 ** 12 + SRANDOM))
	given_box_home "$BATS_FILE_TMPDIR/home"
	cd "$HOME" || return
}

# given_soak_box NAME: a stopped box that may reach ORIGIN. Its share is ~/NAME.
given_soak_box() {
	"${ENTER[@]}" mkdir "$HOME/$1"
	aibox box create "$1" --share "$HOME/$1"
	aibox -b "$1" config set memory 1G
	aibox -b "$1" net allow "${ORIGIN#*//}"
}

given_origin() {
	head -c 1M /dev/urandom >"$BATS_TEST_TMPDIR/megabyte"
	start python3 -m http.server --directory "$BATS_TEST_TMPDIR" --bind 203.0.113.10 "${ORIGIN##*:}" >/dev/null 2>&1
	eventually 20 curl -sfo /dev/null "$ORIGIN/megabyte"
}

# "PID ROLE" for each marked process. A role is a command line without what changes between boots.
our_processes() {
	local file words
	grep -ls "^Max realtime timeout  *$MARK " /proc/[0-9]*/limits | while read -r file; do
		file=${file%/limits}
		words=$(tr '\0\n' '  ' 2>/dev/null <"$file/cmdline") || continue
		! cmp -s "$file/cmdline" "/proc/$(sed -n 's/^PPid:\t//p' "$file/status" 2>/dev/null)/cmdline" || words+='(its fork)'
		words=${words//"$AIBOX_ROOT"/} words=${words//"$XDG_RUNTIME_DIR"\/aibox\/????????/} words=${words//"$HOME"/}
		[[ -z $words ]] || echo "${file#/proc/} $(sed -E 's/(qemu-system[^ ]* [^ ]* [^,]*|^bwrap).*/\1/; s/[0-9]+/N/g' <<<"$words")"
	done
}

our_roles() {
	our_processes | cut -d ' ' -f 2- | sort
}

# same_processes_as ROLES: none is missing, and none is left over.
same_processes_as() {
	for _ in {1..30}; do
		[[ $(our_roles) != "$1" ]] || return 0
		sleep 1
	done
	diff <(echo "$1") <(our_roles)
}

nothing_is_left() {
	same_processes_as ''
	equals "$(find "$XDG_RUNTIME_DIR" -mindepth 2)" ''
	equals "$("${ENTER[@]}" find "$HOME" -type s -o -name '*.partial')" ''
}

# Sets VERDICT to how the status differs from what the kernel and the guest say.
status_matches() {
	local status has_qemu=false
	status=$(aibox status --json | jq -r '"\(.state) \(.tunnel.state)"')
	[[ $(our_roles) != *"guest=aibox-${AIBOX_BOX:-default}"* ]] || has_qemu=true
	VERDICT="the status is '$status', and QEMU's presence is $has_qemu"
	case $status in
	'stopped stopped') ! $has_qemu ;;
	'running stopped') $has_qemu && ! aibox exec true 2>/dev/null ;;
	'running up') $has_qemu && share_works ;;
	*) false ;;
	esac
}

status_is_true() {
	eventually 120 status_matches || fail_with '%s\n' "$VERDICT"
}

share_works() {
	local word=$SRANDOM
	in_box 'echo "$1" >probe' "$word" && [[ $("${ENTER[@]}" cat "$HOME/${AIBOX_BOX:-default}/probe") == "$word" ]]
}

box_works() {
	aibox status --check && share_works && aibox exec curl -sfo /dev/null "$ORIGIN/megabyte"
}

# The guest commits records to its disk, acknowledges each in the share, and downloads in between.
start_load() {
	in_box 'flock -n /tmp/load true || exit 0; setsid -f flock -n /tmp/load timeout 1800 bash -c "$1" "$2" >/dev/null 2>&1 </dev/null' '
		while [[ ! -e /tmp/enough ]] && record=$SRANDOM && echo "$record" >>~/ledger && sync ~/ledger; do
			echo "$record" >>acknowledged
			curl -sm 20 -o /dev/null "$0/megabyte"
		done' "$ORIGIN"
	load_goes_on
}

stop_load() {
	in_box 'touch /tmp/enough; flock -w 60 /tmp/load rm /tmp/enough'
}

acknowledged() {
	"${ENTER[@]}" cat "$HOME/${AIBOX_BOX:-default}/acknowledged" 2>/dev/null
}

load_goes_on() {
	eventually 120 acknowledged_more_than "$(acknowledged | wc -l)"
}

acknowledged_more_than() {
	(($(acknowledged | wc -l) > $1))
}

no_record_is_lost() {
	local promised
	promised=$(acknowledged)
	[[ -n $promised ]]
	equals "$(grep -caFxvf <(aibox exec cat /home/agent/ledger) <<<"$promised")" 0
}

disks_are_sound() {
	local disk
	for disk in $("${ENTER[@]}" find "$HOME/.local/share/aibox/boxes" -name '*.qcow2'); do
		# 3 is for leaked clusters, which a power cut may leave and which hold no data.
		"${ENTER[@]}" qemu-img check -q "$disk" || (($? == 3))
	done
}

# The end of every test.
ends_cleanly() {
	local said
	said=$(aibox shutdown --yes 2>&1)
	lacks "$said" 'power was cut'
	status_is_true
	nothing_is_left
	disks_are_sound
}
