# shellcheck shell=bash
# Replacing a config file: locked, checked, and in one rename.

use settings/boxes settings/read share/safety

# config_locked COMMAND...: runs it in a subshell. One lock covers all config files, since checks compare boxes.
config_locked() {
	local status
	with_lock config 'the settings' attempt status "$@"
	((status == 0)) || exit "$status"
}

# config_check_box GLOBAL_FILE BOX_FILE: the schema, then what the box may be given.
config_check_box() {
	config_load "$1" "$2"
	config_vet "$1" "$2"
}

config_check_named_box() {
	box_paths "$2"
	config_check_box "$1" "$BOX_CONFIG"
}

# config_check_candidate FILE CANDIDATE: dies unless CANDIDATE can take FILE's place.
config_check_candidate() {
	# shellcheck disable=SC2034 # For lib/share/safety.sh.
	local name status SURVEYED_BOXES SURVEYED_FOLDERS
	if [[ $1 != "$GLOBAL_CONFIG" ]]; then
		config_check_box "$GLOBAL_CONFIG" "$2"
		return
	fi
	vet_survey_boxes "$2"
	for name in $(box_names); do
		attempt status config_check_named_box "$2" "$name" 2>/dev/null
		((status != 0)) || continue
		# A box that is already broken does not hold back a change for the others.
		attempt status config_check_named_box "$GLOBAL_CONFIG" "$name" 2>/dev/null
		((status == 0)) || continue
		attempt status config_check_named_box "$2" "$name"
		((status == 0)) || die "nothing was changed, since that would break box '$name'"
	done
}

# config_target FILE: the file itself or, for a link, where it leads. Dies if that is read-only.
config_target() {
	local target
	target=$(readlink -m -- "$1")
	mkdir -p -- "${target%/*}" 2>/dev/null || true
	[[ -w ${target%/*} && (-w $target || ! -e $target) ]] ||
		die "cannot change $target: it or its folder is read-only" "make it writable, or change it where it is managed"
	printf '%s' "$target"
}

# config_replace FILE COMMAND...: the command's output becomes FILE, if it passes the checks.
# Runs under config_locked, whose subshell the trap belongs to.
config_replace() {
	local file=$1 target status
	target=$(config_target "$file") || exit
	CONFIG_CANDIDATE=$target.$BASHPID.partial
	trap 'rm -f -- "$CONFIG_CANDIDATE"' EXIT
	"${@:2}" >"$CONFIG_CANDIDATE" || exit
	attempt status config_check_candidate "$file" "$CONFIG_CANDIDATE"
	((status == 0)) || exit "$status"
	[[ ! -e $target ]] || chmod --reference="$target" -- "$CONFIG_CANDIDATE"
	sync -- "$CONFIG_CANDIDATE" || die "cannot write $target"
	mv -fT -- "$CONFIG_CANDIDATE" "$target"
}

config_write_change() {
	local box_file=$1
	[[ $1 != "$GLOBAL_CONFIG" ]] || box_file=
	config_replace "$1" config_helper edit "$GLOBAL_CONFIG" "$box_file" "${@:2}"
}
