# A workspace names its repository by its path, so that has to follow when one of a box's folders moves. Its clone stays
# where it is in the guest.

use base/folders settings/workspaces fork/record workspace/record

# workspace_move_folder OLD NEW
workspace_move_folder() (
	local box boxes=() source lines
	workspace_add_boxes_of boxes "$BOX"
	for box in "${boxes[@]}"; do
		workspace_enter "$box"
		if ! clone_read source _ || ! path_within "$source" "$1" || ! fork_is_readable; then continue; fi
		source=$2${source#"$1"}
		fork_update '.repository = $source' --arg source "$source"
		mapfile -t lines <"$BOX_DATA/clone"
		write_file "$BOX_DATA/clone" printf '%s\n' "${source//$'\n'/?}" "${lines[@]:1}"
	done
)
