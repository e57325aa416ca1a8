# shellcheck shell=bash
# Which boxes there are, and which one a command means.

box_names() {
	local file
	for file in "$CONFIG_DIR"/boxes/*.yaml; do
		file=${file##*/}
		[[ ! ${file%.yaml} =~ $BOX_NAME_FORM ]] || printf '%s\n' "${file%.yaml}"
	done
}

# path_within PATH FOLDER: by spelling alone.
path_within() {
	[[ $1 == "$2" || $1 == "${2%/}"/* ]]
}

# Points the BOX variables at the box that the user means, which need not exist.
box_choose() {
	box_paths "${NAMED_BOX:-default}"
}

# The same, for a command that needs the box to exist.
box_select() {
	box_choose
	[[ -f $BOX_CONFIG ]] && return
	[[ $BOX != default ]] || die "there is no box yet" "make one: aibox setup"
	die "there is no box '$BOX'" "see the boxes: aibox box list" "or make it: aibox box create $BOX"
}

# box_command WORD...: the aibox command line for the current box, to suggest to the user.
box_command() {
	if [[ $BOX == default && -z ${BOX_FOUND_BY_FOLDER-} ]]; then
		printf 'aibox %s' "$*"
	else
		printf 'aibox -b %s %s' "$BOX" "$*"
	fi
}
