#: aibox cp SOURCE DESTINATION
#:
#: Copy a file or folder into or out of the running box.
#:
#: box:PATH is the guest's side; a relative PATH starts where 'aibox exec' would.
#: A destination that is a folder gets the copy inside it. Symlinks are kept.
#:
#:   aibox cp ~/Downloads/data.csv box:/tmp
#:   aibox cp box:/var/log/dpkg.log .

use base/options settings/boxes box/lifecycle session/copy session/sessions

cmd_cp() {
	local folder
	options_read '' "$@"
	set -- "${OPERANDS[@]}"
	(($# == 2)) || usage_error 'cp needs a source and a destination'
	[[ ${1:0:4} == box: && ${2:0:4} != box: || ${1:0:4} != box: && ${2:0:4} == box: ]] ||
		usage_error 'exactly one of the two paths must start with box:'
	box_select
	box_require_up
	session_folder folder
	if [[ $1 == box:* ]]; then
		copy_from_guest "$(absolute_path "${1#box:}" "$folder" /home/agent)" "$(absolute_path "$2" "$CALLER_DIR" "$HOME")"
	else
		copy_to_guest "$(absolute_path "$1" "$CALLER_DIR" "$HOME")" "$(absolute_path "${2#box:}" "$folder" /home/agent)"
	fi
}

# absolute_path PATH FOLDER HOME: by spelling alone. A last slash is kept, since it asks for a folder.
absolute_path() {
	local path=$1 slash=
	if [[ $path == ?*/ ]]; then slash=/; fi
	if [[ $path == '~' || $path == \~/* ]]; then path=$3${path#\~}; fi
	[[ $path == /* ]] || path=$2/$path
	printf '%s%s' "$(realpath -sm -- "$path")" "$slash"
}
