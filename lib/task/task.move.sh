# A task names its repository by its path, so that has to follow when one of a box's folders moves.

use base/records fork/record task/record

# task_move_folder OLD NEW: for the tasks that started in a folder that has moved.
task_move_folder() (
	local id ids
	[[ -d $TASKS_DIR ]] || return 0
	ids=$(task_query_all "$BOX" "$RECORDS_MOVE_JQ"' .[] | select(.repository | moved_path($old; $new) != .).id' --arg old "$1" --arg new "$2")
	for id in $ids; do
		task_paths "$id"
		fork_update "$RECORDS_MOVE_JQ"' .repository |= moved_path($old; $new)' --arg old "$1" --arg new "$2"
	done
)
