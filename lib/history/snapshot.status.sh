# A revert, a restore or an undo that was interrupted stays in sight until it is finished or taken back.

use base/json

# Sets SNAPSHOT_UNFINISHED to one line, or to nothing.
snapshot_status_read() {
	local lines
	SNAPSHOT_UNFINISHED=
	[[ -f $BOX_DATA/history/unfinished ]] || return 0
	use history/store
	history_was_interrupted || return 0
	history_read_unfinished lines
	printf -v SNAPSHOT_UNFINISHED '%s; ' "${lines[@]}"
	SNAPSHOT_UNFINISHED=${SNAPSHOT_UNFINISHED%; }
}

snapshot_status_json() {
	snapshot_status_read
	json_members unfinished "$SNAPSHOT_UNFINISHED"
}

snapshot_status_text() {
	snapshot_status_read
	[[ -z $SNAPSHOT_UNFINISHED ]] || printf 'Unfinished\t%s\n' "$SNAPSHOT_UNFINISHED"
}
