# Locks between aibox commands. Each is a file in STATE_DIR/locks, taken with flock, so it ends with its process.

declare -gA TAKEN_LOCKS=()
LOCK_WAIT_SECONDS=900

has_lock() {
	[[ -n ${TAKEN_LOCKS[$1]-} ]]
}

# lock NAME WHAT: holds the lock until unlock or exit. WHAT names it to someone who has to wait.
lock() {
	local descriptor
	if has_lock "$1"; then return 0; fi
	[[ -d $STATE_DIR/locks ]] || mkdir -p -- "$STATE_DIR/locks" || die "cannot make $STATE_DIR/locks" "$FULL_DISK_ADVICE"
	exec {descriptor}>>"$STATE_DIR/locks/$1"
	if ! flock -w 1 "$descriptor"; then
		note "Waiting for another aibox command that is using $2..."
		flock -w "$LOCK_WAIT_SECONDS" "$descriptor" ||
			die "another aibox command has been using $2 for $((LOCK_WAIT_SECONDS / 60)) minutes" "end it, then try again"
	fi
	TAKEN_LOCKS[$1]=$descriptor
}

# lock_if_free NAME: the same with no wait. Fails if another command has it.
lock_if_free() {
	local descriptor
	mkdir -p -- "$STATE_DIR/locks" && exec {descriptor}>>"$STATE_DIR/locks/$1" || return 1
	TAKEN_LOCKS[$1]=$descriptor
	flock -n "$descriptor" || { unlock "$1" && return 1; }
}

unlock() {
	local descriptor=${TAKEN_LOCKS[$1]-}
	[[ -n $descriptor ]] || return 0
	exec {descriptor}>&-
	unset "TAKEN_LOCKS[$1]"
}

# with_lock NAME WHAT COMMAND...: a lock that the caller has already stays held afterwards.
with_lock() {
	local lock_was_taken=false
	if has_lock "$1"; then lock_was_taken=true; fi
	lock "$1" "$2"
	"${@:3}"
	$lock_was_taken || unlock "$1"
}

# Call this in a child that outlives the command, which would otherwise keep the command's locks for as long as it runs.
unlock_all() {
	local name
	for name in "${!TAKEN_LOCKS[@]}"; do unlock "$name"; done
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
