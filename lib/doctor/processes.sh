# shellcheck shell=bash
# Doctor's checks of the confinement of each process that reads a guest's bytes. The kernel does not
# show a process's Landlock rules, so the host's check "landlock" tries those.

use doors doctor/proc

DOOR_SETTLE_SECONDS=10

declare -gA DOCTOR_DOORS=()
# shellcheck disable=SC2034 # Read by doctor_call.
for door in "${DOORS[@]}"; do DOCTOR_DOORS[$door]=1; done
unset door

declare -gA TRAIT_WORDS=(
	['seccomp']='a seccomp filter' ['no-new-privs']='a bar on new privileges' ['no-capabilities']='an empty set of capabilities'
	['hidden-files']='a view without your files' ['mnt']='its own mounts' ['net']='its own empty network' ['pid']='its own process IDs'
)
HELPER_TRAITS=(seccomp no-new-privs no-capabilities)

processes_checks() {
	echo qemu share-daemon ssh "${DOORS[@]}"
}

# describe_traits VARIABLE TRAIT...
describe_traits() {
	local trait trait_words=()
	for trait in "${@:2}"; do trait_words+=("${TRAIT_WORDS[$trait]}"); done
	printf -v "$1" '%s' "$(listed "${trait_words[@]}")"
}

# lacking PID SUPERVISOR TRAIT...: sets LACKING to those that it does not have.
lacking() {
	local trait
	LACKING=()
	process_alive "$2" || unproved "the box's $2 process has ended"
	for trait in "${@:3}"; do proc_has "$1" "$PROCESS_ID" "$trait" || LACKING+=("$trait"); done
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
	process_alive qemu || unproved 'the VM has ended'
	require_traits QEMU "$PROCESS_ID" vm "${HELPER_TRAITS[@]}" mnt net hidden-files
	! qemu_opens "$CANARY" || breached 'QEMU opened a file that is not one of its own'
	[[ $QEMU_ANSWER == *'Could not open'* ]] || unproved 'QEMU did not try the canary file'
	held "QEMU cannot open the canary file, and has $HAS"
}

# The old daemon keeps capabilities, which count only in its own user namespace.
check_share_daemon() {
	local daemon
	proc_find_virtiofsd daemon
	require_traits virtiofsd "$daemon" vm seccomp no-new-privs mnt net pid hidden-files
	held "virtiofsd has $HAS"
}

# It keeps the host's network, on which it listens for the forwarded ports.
check_ssh() {
	process_alive tunnel/master || unproved 'the link is down'
	require_traits 'the SSH master' "$PROCESS_ID" tunnel "${HELPER_TRAITS[@]}" mnt hidden-files
	held "the SSH master has $HAS"
}

# Sets FACING to the helpers under a door's process that have no helper under them. A door is a parent
# that keeps the user's rights and a child that faces the guest, or the latter alone.
door_find_facing() {
	local id parent
	local -A helpers=()
	for id in $(proc_tree "$1"); do
		[[ $(proc_name "$id") == aibox-* ]] || continue
		parent=$(awk '$1 == "PPid:" { print $2 }' "/proc/$id/status" 2>/dev/null) || continue
		helpers[$id]=1
		unset "helpers[$parent]"
	done
	FACING=("${!helpers[@]}")
}

# Sets SUSPECT to one that is not.
door_is_confined() {
	local id
	SUSPECT=
	process_alive "tunnel/$1" || return 1
	door_find_facing "$PROCESS_ID"
	for id in "${FACING[@]}"; do
		lacking "$id" tunnel "${HELPER_TRAITS[@]}"
		((${#LACKING[@]} == 0)) || { SUSPECT=$id && return 1; }
	done
	((${#FACING[@]} > 0))
}

door_socket() {
	process_alive "tunnel/$1" &&
		ss -Hlxp | awk -v owner="pid=$PROCESS_ID," '!found && index($0, owner) { print $5; found = 1 } END { exit !found }'
}

# A helper that is starting has not confined itself yet, and has read nothing yet either.
check_door() {
	local door=$1 deadline=$((SECONDS + DOOR_SETTLE_SECONDS)) socket connection
	if ! door_is_confined "$door" && socket=$(door_socket "$door"); then
		# Some start their confined process for each connection. This one ends with the check.
		# shellcheck disable=SC2034 # Only held open.
		exec {connection}> >(exec "$AIBOX_BIN/aibox-probe" hold "$socket" >/dev/null 2>&1)
	fi
	until door_is_confined "$door"; do
		if ((SECONDS >= deadline)); then
			[[ -n $SUSPECT ]] || failed "the $door's helper is not running" "see why: $(box_command logs tunnel)"
			describe_traits HAS "${LACKING[@]}"
			breached "the $door's helper lacks $HAS"
		fi
		pause 0.2
	done
	describe_traits HAS "${HELPER_TRAITS[@]}"
	held "the $door's helper has $HAS"
}
