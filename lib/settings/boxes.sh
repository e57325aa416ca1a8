# Which boxes there are, and which one a command means.

use base/folders settings/kinds

BOX_FALLBACK_NOTED=false

# As box_names, without the throw-away boxes of tasks and opened snapshots.
lasting_box_names() (
	local name
	for name in $(box_names); do
		box_paths "$name"
		if box_gets long-life; then printf '%s\n' "$name"; fi
	done
)

# Points the BOX variables at the box that the user means, which need not exist.
box_choose() {
	if [[ -n $NAMED_WORKSPACE ]]; then
		use settings/workspaces
		workspace_choose_box "$NAMED_WORKSPACE"
	else
		box_choose_project
	fi
}

# The same, whatever -w says.
box_choose_project() {
	local name=$NAMED_BOX files=("$CONFIG_DIR"/boxes/*.yaml)
	if [[ -z $name && ${files[*]} != "$CONFIG_DIR/boxes/default.yaml" ]]; then box_of_folder name "$CALLER_DIR" || true; fi
	box_paths "${name:-default}"
}

# box_of_folder VARIABLE FOLDER: the box whose share holds that folder, whose path has no link in it.
box_of_folder() {
	local shares index folder=$2
	use settings/read
	mapfile -d '' shares < <(config_shares)
	while [[ -n $folder ]]; do
		for ((index = 0; index < ${#shares[@]}; index += 2)); do
			[[ $folder -ef ${shares[index + 1]} ]] || continue
			printf -v "$1" '%s' "${shares[index]}"
			return 0
		done
		folder=${folder%/*}
	done
	return 1
}

# As box_choose, for a command that needs the box to exist.
box_select() {
	paths_warn_if_followed
	box_choose
	box_require
	[[ -n $NAMED_WORKSPACE ]] || box_note_fallback
}

box_select_project() {
	paths_warn_if_followed
	box_choose_project
	box_require
	box_note_fallback
}

# A person in a repository that has no box would take the default box's answers for that repository's.
box_note_fallback() {
	local root
	[[ -t 2 && $BOX == default && -z $NAMED_BOX ]] && ! $BOX_FALLBACK_NOTED || return 0
	BOX_FALLBACK_NOTED=true
	find_repository root "$CALLER_DIR" && [[ ! $root -ef $AIBOX_ROOT ]] && ! box_of_folder _ "$CALLER_DIR" || return 0
	note "This repository is in no box's share, so box 'default' is used. To give it a box: aibox run"
}

box_require() {
	[[ -f $BOX_CONFIG ]] && return 0
	if [[ $BOX == default ]]; then die "there is no box yet" "make one: aibox setup"; fi
	die "there is no box '$BOX'" "see the boxes: aibox box list" "or make it: aibox box create $BOX"
}
