# Doctor's checks of the confinement of each process that reads a guest's bytes. The kernel does not
# show a process's Landlock rules, so the host's check "landlock" tries those.

use vm/libvirt desktop/terminal box/doors doctor/proc doctor/verdicts

DOOR_SETTLE_SECONDS=10
# These have a parent that keeps the user's rights, and reads nothing from the guest.
HELPER_WITH_PARENT='^aibox-(proxy|broker|gate|mcp|terminal)$'

declare -gA TRAIT_WORDS=(
	['seccomp']='a seccomp filter' ['no-new-privs']='a bar on new privileges' ['no-capabilities']='an empty set of capabilities'
	['hidden-files']='a view without your files' ['mnt']='its own mounts' ['net']='its own empty network' ['pid']='its own process IDs'
)
HELPER_TRAITS=(seccomp no-new-privs no-capabilities)

processes_doctor_checks() {
	local door
	printf 'processes qemu share-daemon ssh'
	# The inbox's process only tells the user of items, and no guest can talk to it.
	for door in "${DOORS[@]}"; do [[ $door == inbox ]] || printf ' %s' "$door"; done
	echo
}

# describe_traits VARIABLE TRAIT...
describe_traits() {
	local trait trait_words=()
	for trait in "${@:2}"; do trait_words+=("${TRAIT_WORDS[$trait]}"); done
	printf -v "$1" '%s' "$(listed "${trait_words[@]}")"
}

# lacking PID SUPERVISOR TRAIT...: sets LACKING to those that it does not have.
lacking() {
	local pid trait
	LACKING=()
	process_id pid "$2" || unproved "the box's $2 process has ended"
	for trait in "${@:3}"; do proc_has "$1" "$pid" "$trait" || LACKING+=("$trait"); done
}

# require_traits WHO PID SUPERVISOR TRAIT...: sets HAS to words for them.
require_traits() {
	lacking "${@:2}"
	if ((${#LACKING[@]})); then
		describe_traits HAS "${LACKING[@]}"
		failed "$1 lacks $HAS" "$(box_command restart), without --no-sandbox"
	fi
	describe_traits HAS "${@:4}"
}

# qemu_opens FILE: has QEMU itself try. The file is given to no device, and is closed again.
qemu_opens() {
	local request
	request=$(jq -cn --arg file "$1" '{execute: "blockdev-add",
		arguments: {driver: "file", "node-name": "doctor", filename: $file, "read-only": true, locking: "off"}}')
	QEMU_ANSWER=$(virt_domain qemu-monitor-command "$request" 2>&1) || true
	[[ $QEMU_ANSWER == '{"return":'* ]] || return 1
	virt_domain qemu-monitor-command '{"execute": "blockdev-del", "arguments": {"node-name": "doctor"}}' >/dev/null || true
}

check_qemu() {
	local pid
	process_id pid qemu || unproved 'the VM has ended'
	require_traits QEMU "$pid" vm "${HELPER_TRAITS[@]}" mnt net hidden-files
	if qemu_opens "$CANARY"; then breached 'QEMU opened a file that is not one of its own'; fi
	[[ $QEMU_ANSWER == *'Could not open'* ]] || unproved 'QEMU did not try the canary file'
	passed "QEMU cannot open the canary file, and has $HAS"
}

# The old daemon keeps capabilities, which count only in its own user namespace.
check_share_daemon() {
	local daemon
	proc_find_virtiofsd daemon
	require_traits virtiofsd "$daemon" vm seccomp no-new-privs mnt net pid hidden-files
	passed "virtiofsd has $HAS"
}

# It keeps the host's network, on which it listens for the forwarded ports.
check_ssh() {
	local pid
	process_id pid tunnel/master || unproved 'the link is down'
	require_traits 'the SSH master' "$pid" tunnel "${HELPER_TRAITS[@]}" mnt hidden-files
	passed "the SSH master has $HAS"
}

# find_facing PID NAME_PATTERN: adds to FACING the helpers under that process that should be confined.
find_facing() {
	local id name parent
	local -A helpers=()
	for id in $(proc_tree "$1"); do
		name=$(proc_name "$id")
		[[ $name =~ $2 ]] || continue
		parent=$(awk '$1 == "PPid:" { print $2 }' "/proc/$id/status" 2>/dev/null) || continue
		helpers[$id]=1
		if [[ $name =~ $HELPER_WITH_PARENT ]]; then unset "helpers[$parent]"; fi
	done
	FACING+=("${!helpers[@]}")
}

# Leaves in LACKING what one of them lacks.
facing_are_confined() {
	local id
	LACKING=()
	for id in "${FACING[@]}"; do
		lacking "$id" tunnel "${HELPER_TRAITS[@]}"
		((${#LACKING[@]} == 0)) || return 1
	done
}

door_is_confined() {
	local pid
	FACING=()
	if process_id pid "tunnel/$1"; then find_facing "$pid" "^aibox-$1\$"; fi
	facing_are_confined && ((${#FACING[@]} > 0))
}

# settles COMMAND...: a helper that is starting has not confined itself yet, and has read nothing yet either.
settles() {
	local deadline=$((SECONDS + DOOR_SETTLE_SECONDS))
	until "$@"; do
		((SECONDS < deadline)) || return 1
		pause 0.2
	done
}

# fail_for_lack WHO
fail_for_lack() {
	describe_traits HAS "${LACKING[@]}"
	breached "$1 lacks $HAS"
}

door_socket() {
	local pid
	process_id pid "tunnel/$1" &&
		ss -Hlxp | awk -v owner="pid=$pid," '!found && index($0, owner) { print $5; found = 1 } END { exit !found }'
}

processes_doctor_door() {
	local door=$1 socket connection
	door_is_wanted "$door" || unavailable "it is switched off for this box, and has no process and no port"
	if ! door_is_confined "$door" && socket=$(door_socket "$door"); then
		# Some start their confined process for each connection. This one ends with the check.
		# shellcheck disable=SC2034 # Only held open.
		exec {connection}> >(exec "$AIBOX_BIN/aibox-probe" hold "$socket" >/dev/null 2>&1)
	fi
	if ! settles door_is_confined "$door"; then
		((${#FACING[@]})) || failed "aibox-$door is not running" "see why: $(box_command logs tunnel)"
		fail_for_lack "aibox-$door"
	fi
	describe_traits HAS "${HELPER_TRAITS[@]}"
	passed "aibox-$door has $HAS"
}

clipboard_is_shut() {
	[[ $(ss -Hlx) != *" $BOX_RUN/$PASTE_SOCKET "* ]]
}

relays_are_confined() {
	local pid record
	FACING=()
	for record in "$BOX_RUN"/sessions/*.pid; do
		record=${record#"$BOX_RUN"/}
		if process_id pid "${record%.pid}"; then find_facing "$pid" '^aibox-terminal$'; fi
	done
	facing_are_confined
}

# This check does not have the guest ask for an image, since just after Ctrl+V it would be given the user's real one.
check_clipboard() {
	settles clipboard_is_shut || breached "the clipboard's socket has stayed open for $DOOR_SETTLE_SECONDS s, and Ctrl+V opens it for 5"
	settles relays_are_confined || fail_for_lack "the filter on a session's terminal"
	((${#FACING[@]})) || passed "the clipboard's socket is shut. No session is on a terminal, so no aibox-terminal runs"
	describe_traits HAS "${HELPER_TRAITS[@]}"
	passed "the clipboard's socket is shut, and the filter on each session's terminal has $HAS"
}
