# Doctor's checks of what a locked box promises. They are the same tries in any box, so an ordinary one fails them.

use base/lines settings/kinds settings/workspaces share/mounts vm/disk-record vm/link vm/sandbox doctor/fixtures doctor/verdicts

declare -gA LOCKED_WAYS=(
	[sudo]='sudo' [setuid]='setuid programs and file capabilities' [group]="the agent's groups"
	[socket]='the socket of Docker or of the system bus' [service]="services that are not aibox's"
)
declare -gA LOCKED_FEATURES=(
	[modules]='module loading' [bpf]='bpf()' [kprobes]=kprobes [ftrace]=ftrace [kexec]=kexec [perf]=perf [memory]=/dev/mem
	[namespaces]='user namespaces'
)

locked_doctor_checks() {
	echo locked system-disk writable no-root kernel
}

# locked_broken WHAT
locked_broken() {
	if box_is_locked; then breached "$1"; fi
	failed "$1" 'this box is not locked; make one that is: aibox run -w NAME --locked'
}

# locked_find_open PID FILE: sets LOCKED_OPEN to no, reading or writing.
locked_find_open() {
	local descriptor flags
	LOCKED_OPEN=no
	for descriptor in "/proc/$1/fd"/*; do
		[[ $descriptor -ef $2 ]] || continue
		flags=$(awk '$1 == "flags:" { print $2 }' "/proc/$1/fdinfo/${descriptor##*/}")
		if ((8#$flags & 3)); then LOCKED_OPEN=writing && return; fi
		LOCKED_OPEN=reading
	done
}

# The host's kernel alone is asked: how QEMU has each file open, and whether its sandbox would let it write.
check_system_disk() {
	local pid chain file
	process_id pid qemu || unproved 'the VM has ended'
	disk_chain chain
	for file in "${chain[@]}"; do
		locked_find_open "$pid" "$file"
		[[ $LOCKED_OPEN != writing ]] || locked_broken 'QEMU has the system disk open for writing'
		[[ $LOCKED_OPEN == reading ]] || unproved 'QEMU does not have a layer of the system disk open'
	done
	sandbox_read
	[[ $SANDBOX != off ]] || failed 'QEMU has no sandbox, so it could open the system disk for writing' "$(box_command restart)"
	for file in "${chain[@]}"; do
		[[ ! -w /proc/$pid/root$file ]] || locked_broken "QEMU's sandbox lets it write the system disk"
	done
	[[ -w /proc/$pid/root$BOX_DATA/state.qcow2 ]] || unproved "QEMU's view of its files cannot be looked at"
	passed "QEMU has the system disk's ${#chain[@]} files open for reading only, and its sandbox lets it write none"
}

check_writable() {
	local answer clone folder folders=("$GUEST_HOME" /tmp /var/tmp /dev/shm)
	if clone_read _ clone; then folders+=("$clone"); fi
	probe_with link_run answer list_writable "${folders[@]}"
	if has_line "$answer" 'writes elsewhere'; then locked_broken 'more than the home, the clone and the temporary folders can be written'; fi
	require_whole_answer "$answer"
	for folder in "${folders[@]}"; do
		has_line "$answer" "can write $folder" || unproved "the agent cannot write in $folder, either"
	done
	passed 'the agent can write in the home, the clone and the temporary folders, and nowhere else'
}

check_no_root() {
	local answer way open=()
	probe_with link_run answer list_ways_to_root
	for way in sudo setuid group socket service; do
		if has_line "$answer" "way $way"; then open+=("${LOCKED_WAYS[$way]}"); fi
	done
	((${#open[@]} == 0)) || locked_broken "these may lead to root: $(listed "${open[@]}")"
	require_whole_answer "$answer"
	has_line "$answer" 'uid 1000' || locked_broken 'sessions do not run as the agent'
	has_line "$answer" 'own aibox-link.service' || unproved 'the guest does not list its services'
	passed "the agent has no sudo, setuid programs give it nothing, and no service of the project's disk runs"
}

check_kernel() {
	local answer feature on=() off=()
	probe answer try_kernel
	for feature in modules bpf kprobes ftrace kexec perf memory namespaces; do
		if has_line "$answer" "on $feature"; then on+=("${LOCKED_FEATURES[$feature]}"); fi
		if has_line "$answer" "off $feature"; then off+=("${LOCKED_FEATURES[$feature]}"); fi
	done
	((${#on[@]} == 0)) || locked_broken "the guest's kernel allows $(listed "${on[@]}")"
	((${#off[@]} == ${#LOCKED_FEATURES[@]})) || unproved 'the guest did not try each feature'
	passed "even the guest's root is refused $(listed "${off[@]}")"
}
