# A workspace's record. It has the form of a task's, with its name as the title, and lives in its box's folder, so that it
# goes with the box. Its state is "making" until the guest has its clone, and then "ready".

use base/records settings/kinds settings/workspaces vm/state fork/record

# workspace_paths BOX NAME: makes that workspace the current fork, and its box the current box. It need not exist.
workspace_paths() {
	box_paths "$1"
	fork_paths "${1#ws-}" "$BOX_DATA/workspace" "$1" "$2" "workspace '$2'" "aibox workspace remove ${1#ws-}"
}

# workspace_enter BOX: the same, for one that exists.
workspace_enter() {
	local name
	kind_read_workspace name _ "$DATA_DIR/boxes/$1"
	workspace_paths "$1" "$name"
}

# Serialises the commands that make, change or remove the current workspace, or use its work folder.
workspace_lock() {
	lock "workspace-$FORK_BOX" "$FORK_WORDS"
}

workspace_print_config() {
	printf '%s\n' "# The settings of $FORK_WORDS. They are read over those of its project's box, except" \
		'# for git, apis, mcp, services and ide, which it has only if they are set here.' 'version: 1' 'share: none' 'clipboard: false'
}

# workspace_select WORD: the workspace of that name or ID, locked and loaded, or dies.
workspace_select() {
	workspace_choose_box "$1"
	workspace_enter "$BOX"
	workspace_lock
	fork_load
	[[ ${FORK[state]} == ready ]] || die "the making of $FORK_WORDS was interrupted" "make it anew: aibox workspace create ${FORK[title]}"
	[[ -f $BOX_CONFIG ]] || write_file "$BOX_CONFIG" workspace_print_config
	mkdir -p -- "$FORK_WORK"
}

# workspace_print_row BOX: its listing as one JSON object, or a warning.
workspace_print_row() (
	local state
	workspace_enter "$1"
	fork_is_readable || { warn "$(record_fault "$FORK_DIR/result.json"), so $FORK_WORDS is left out" "$(fork_advice)" && exit; }
	state=$(vm_state)
	# shellcheck disable=SC2016 # For jq.
	fork_query '{name: .title, id, state: (if .state == "ready" then $state else "unfinished" end), box: $box, project: .box, repository, branch,
		from, base, harness, locked: (.locked // false), created: .host.created, fetched: .host.fetched}' -c --arg state "$state" --arg box "$1"
)
