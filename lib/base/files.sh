# shellcheck shell=bash
# Atomic writes and locks.

# The next step after any write that failed.
ROOM_ADVICE='if the disk is full, see what takes its space: aibox disk'

# write_file PATH COMMAND...: replaces PATH with the command's output if each step of the command succeeds, or dies.
write_file() {
	local write_path=$1 write_partial=$1.$BASHPID.partial write_status=1
	if { [[ -d ${write_path%/*} ]] || mkdir -p -- "${write_path%/*}"; } && : >"$write_partial"; then
		attempt write_status "${@:2}" >"$write_partial"
	fi
	if ((write_status == 0)) && sync_outside_runtime "$write_partial" && mv -fT -- "$write_partial" "$write_path"; then
		return 0
	fi
	rm -f -- "$write_partial" 2>/dev/null || true
	die "cannot write $write_path" "$ROOM_ADVICE"
}

# The runtime folder does not outlive a power cut, so its files skip the wait for the disk.
sync_outside_runtime() {
	[[ $1 == "$RUN_DIR"/* ]] || sync -- "$1"
}

declare -gA HELD_LOCKS=()
LOCK_WAIT_SECONDS=900

holds_lock() {
	[[ -n ${HELD_LOCKS[$1]-} ]]
}

# lock NAME WHAT: holds the lock until unlock or exit. WHAT names it to someone who has to wait.
lock() {
	local descriptor
	! holds_lock "$1" || return 0
	[[ -d $STATE_DIR/locks ]] || mkdir -p -- "$STATE_DIR/locks" || die "cannot make $STATE_DIR/locks" "$ROOM_ADVICE"
	exec {descriptor}>>"$STATE_DIR/locks/$1"
	if ! flock -w 1 "$descriptor"; then
		note "Waiting for another aibox command that is using $2..."
		flock -w "$LOCK_WAIT_SECONDS" "$descriptor" ||
			die "another aibox command has been using $2 for $((LOCK_WAIT_SECONDS / 60)) minutes" "end it, then try again"
	fi
	HELD_LOCKS[$1]=$descriptor
}

unlock() {
	local descriptor=${HELD_LOCKS[$1]-}
	[[ -n $descriptor ]] || return 0
	exec {descriptor}>&-
	unset "HELD_LOCKS[$1]"
}

# with_lock NAME WHAT COMMAND...: a lock that the caller has already stays held afterwards.
with_lock() {
	local lock_was_held=false
	! holds_lock "$1" || lock_was_held=true
	lock "$1" "$2"
	"${@:3}"
	$lock_was_held || unlock "$1"
}

# For a child that outlives the command, and must not keep its locks.
unlock_all() {
	local name
	for name in "${!HELD_LOCKS[@]}"; do unlock "$name"; done
}

# Serialises the commands that change the current box's state or disks.
lock_box() {
	lock "box-$BOX" "box '$BOX'"
}

with_box_lock() {
	with_lock "box-$BOX" "box '$BOX'" "$@"
}

# Serialises what writes the settings that a running box has been given.
lock_live_settings() {
	lock "live-$BOX" "the settings of box '$BOX'"
}

unlock_live_settings() {
	unlock "live-$BOX"
}
