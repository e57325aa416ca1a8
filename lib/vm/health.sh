# Why a box whose VM runs cannot be worked in, and the way back. BOX_RUN/fault.KIND holds one line on each kind:
#
#   link        the tunnel's SSH master keeps ending
#   crash       the guest's kernel or its systemd has stopped
#   emergency   the guest is in emergency or rescue mode. Its link works, so it can be repaired from inside
#
# The guest is the source of all these lines, so they are hostile, and only ever shown.

use settings/kinds runtime/markers vm/link

HEALTH_ANSWER_SECONDS=5
HEALTH_LINE_BYTES=600
HEALTH_CRASH_WORDS='Kernel panic|Freezing execution'
HEALTH_LINK_FAILURES=3

# health_set KIND LINE: an empty line says that the fault is over.
health_set() {
	local line=${2//[^ -~]/?}
	if [[ -n $line ]]; then
		write_file "$BOX_RUN/fault.$1" printf '%s\n' "${line:0:HEALTH_LINE_BYTES}"
	elif [[ -e $BOX_RUN/fault.$1 ]]; then
		rm -f -- "$BOX_RUN/fault.$1"
	fi
}

# health_console_says LINES PATTERN: prints the last match near the console's end, to the end of its line.
health_console_says() {
	{ tail -c 65536 -- "$BOX_LOGS/console.log" 2>/dev/null || true; } | tr -d '\0\r' | tail -n "$1" |
		{ grep -aoE "($2).*" || true; } | tail -n 1
}

# Brings the guest's faults up to date. Each begins and ends with a line on the console, so while that is silent the
# guest is not asked, and this costs nothing.
health_look() {
	local answer reader
	if [[ ! -s $BOX_LOGS/console.log || $BOX_RUN/asked -nt $BOX_LOGS/console.log ]] || marker_is_set paused; then return 0; fi
	{ : >"$BOX_RUN/asking"; } 2>/dev/null || return 0
	# systemd resets the console at each boot, which is no news.
	if ! grep -qaE "aibox: |$HEALTH_CRASH_WORDS" "$BOX_LOGS/console.log" && ! health_fault_kind _; then
		mv -f -- "$BOX_RUN"/{asking,asked} 2>/dev/null || true
		return 0
	fi
	if link_is_up; then
		exec {reader}< <(link_run "$HEALTH_ANSWER_SECONDS" 'read -r line </run/aibox/emergency; printf "%s\0" "$line"' </dev/null 2>/dev/null)
		if IFS= read -r -d '' -t "$HEALTH_ANSWER_SECONDS" -n "$HEALTH_LINE_BYTES" -u "$reader" answer; then
			exec {reader}<&-
			health_set emergency "$answer"
			health_set crash ''
			mv -f -- "$BOX_RUN"/{asking,asked} 2>/dev/null || true
			return 0
		fi
		exec {reader}<&-
	fi
	answer=$(health_console_says 60 "$HEALTH_CRASH_WORDS")
	health_set crash "${answer:+the guest has crashed: $answer}"
}

# health_count_link_failure COUNT: for the tunnel, whose master has ended that many times in a row before the link was up.
health_count_link_failure() {
	local said
	(($1 >= HEALTH_LINK_FAILURES)) || return 0
	said=$(health_console_says 10 'aibox: sshd failed: ')
	if [[ -n $said ]]; then
		health_set link "the guest's SSH server fails: ${said#aibox: sshd failed: }"
	else
		health_set link "its link ends at each try; see why: $(box_command logs tunnel)"
	fi
}

# health_fault_kind VARIABLE: gives the gravest kind of fault that is recorded, or fails if there is none.
health_fault_kind() {
	local fault_kind
	for fault_kind in crash link emergency; do
		if [[ -s $BOX_RUN/fault.$fault_kind ]]; then printf -v "$1" '%s' "$fault_kind" && return 0; fi
	done
	return 1
}

# health_fault_text KIND: empty if the fault is over by now.
health_fault_text() {
	cat -- "$BOX_RUN/fault.$1" 2>/dev/null || true
}

# health_ways_back ARRAY: adds the commands that replace a disk on which the guest cannot run.
health_ways_back() {
	local -n health_ways=$1
	if box_is_locked; then
		health_ways+=("a locked box has no other disk to go back to; mend the project's box, and make a new one from that")
		return
	fi
	health_ways+=("go back to an earlier disk: $(box_command snapshot list), then $(box_command snapshot revert NAME --disk-only)")
	health_ways+=("or to a clean one, which keeps logins and the share: $(box_command box reset)")
}

# health_explain ARRAY KIND: the cause and then the ways out.
health_explain() {
	local -n health_lines=$1
	health_lines=("box '$BOX' is broken: $(health_fault_text "$2")")
	case $2 in
	crash) health_lines+=("restart it: $(box_command restart --force)") ;;
	emergency)
		health_lines+=("repair it in a shell: $(box_command shell), then $(box_command restart)")
		health_ways_back "$1"
		;;
	link) health_ways_back "$1" ;;
	esac
}
