# What the kernel says of a process of the box, for doctor.

use doctor/verdicts

# proc_children PID
proc_children() {
	{ grep -lsx "PPid:.$1" /proc/[0-9]*/status || true; } | cut -d / -f 3
}

# proc_tree PID: that process and all below it, parents first.
proc_tree() {
	local child
	echo "$1"
	for child in $(proc_children "$1"); do proc_tree "$child"; done
}

proc_name() {
	cat "/proc/$1/comm" 2>/dev/null || true
}

# proc_find_virtiofsd VARIABLE: the record is bubblewrap's, and the old daemon forks once more.
proc_find_virtiofsd() {
	local pid proc_id
	process_id pid virtiofsd || unproved 'virtiofsd is not running'
	proc_id=$(proc_tree "$pid" | tail -n 1)
	printf -v "$1" '%s' "$proc_id"
}

# proc_least PID FIELD: the lowest value among its threads, each of which has its own. 0 if there is none.
proc_least() {
	{ cat "/proc/$1"/task/*/status </dev/null 2>/dev/null || true; } |
		awk -v field="$2:" '$1 == field && (least == "" || $2 < least) { least = $2 } END { print least + 0 }'
}

# proc_has PID SUPERVISOR_PID TRAIT: TRAIT is seccomp, no-new-privs, no-capabilities, hidden-files, mnt, net or pid. It
# is compared with the supervisor, since what a process only inherits, as in a container, is not our protection.
proc_has() {
	case $3 in
	seccomp) (($(proc_least "$1" Seccomp_filters) > $(proc_least "$2" Seccomp_filters))) ;;
	no-new-privs) (($(proc_least "$1" NoNewPrivs) == 1)) ;;
	no-capabilities) grep -qsx 'CapPrm:.0*' "/proc/$1/status" ;;
	hidden-files) [[ -x /proc/$1/root/ && ! -e /proc/$1/root$(realpath -- "$CANARY") ]] ;;
	*) [[ -e /proc/$1/ns/$3 && ! /proc/$1/ns/$3 -ef /proc/$2/ns/$3 ]] ;;
	esac
}
