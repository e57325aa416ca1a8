# Which workspaces there are, and which one a name means. A name belongs to a repository, so two projects can each have
# a workspace "fix".
#
# BOX_DATA/clone, in a fork's box, holds the repository's path on the host, the clone's path in the guest, and
# "KEY VALUE" for some of the repository's own git settings, one a line.

use base/folders settings/kinds

# clone_read HOST_VARIABLE GUEST_VARIABLE [DATA_FOLDER]: by default of the current box. Fails if it has no clone.
clone_read() {
	local clone_file=${3-$BOX_DATA}/clone
	[[ -f $clone_file ]] && { IFS= read -r "$1" && IFS= read -r "$2"; } <"$clone_file"
}

# workspace_add_boxes_of ARRAY PROJECT_BOX: adds the boxes of its workspaces, or with '' of all workspaces.
workspace_add_boxes_of() {
	local -n workspace_boxes=$1
	local workspace_folder workspace_project
	for workspace_folder in "$DATA_DIR"/boxes/ws-*; do
		kind_read_workspace _ workspace_project "$workspace_folder" || continue
		if [[ -z $2 || $2 == "$workspace_project" ]]; then workspace_boxes+=("${workspace_folder##*/}"); fi
	done
}

# workspace_find_box VARIABLE WORD: WORD is a name or an ID. Inside a repository a name means that repository's
# workspace, and elsewhere the only one of that name. Fails if there is none.
workspace_find_box() {
	local boxes=() box name project source here='' matches=()
	workspace_add_boxes_of boxes ''
	find_repository here "$CALLER_DIR" || true
	for box in "${boxes[@]}"; do
		if [[ ${2#ws-} == "${box#ws-}" ]]; then printf -v "$1" '%s' "$box" && return 0; fi
		kind_read_workspace name project "$DATA_DIR/boxes/$box"
		[[ $name == "${2#aibox/}" && ${NAMED_BOX:-$project} == "$project" ]] || continue
		clone_read source _ "$DATA_DIR/boxes/$box" || source=
		# A folder that is a repository of its own, such as a submodule, still lies in its parent's workspace.
		if [[ -n $here && $source == "${here//$'\n'/?}" ]]; then printf -v "$1" '%s' "$box" && return 0; fi
		if [[ -z $here ]] || path_within "$here" "${source:-/nonexistent}"; then matches+=("$box"); fi
	done
	((${#matches[@]} < 2)) || die "${#matches[@]} repositories have a workspace '$2'" 'go to one, or give the ID from: aibox workspace list'
	((${#matches[@]} == 1)) && printf -v "$1" '%s' "${matches[0]}"
}

# workspace_choose_box WORD: points the BOX variables at that workspace's box, or dies.
workspace_choose_box() {
	local chosen here=''
	find_repository here "$CALLER_DIR" || true
	workspace_find_box chosen "$1" || die "${here:-this computer} has no workspace '$1'" 'see them all: aibox workspace list' \
		"or make it: aibox run -w $(quoted "$1")"
	box_paths "$chosen"
}
