# Replacing a config file: locked, checked, and in one rename. FOLDERS, in the functions here, is "existing", or
# "planned" while the share is yet to be made.

use base/lines settings/read share/mounts share/safety

# config_locked COMMAND...: runs it in a subshell. One lock covers all config files, since checks compare boxes.
config_locked() {
	local status
	with_lock config 'the settings' attempt status "$@"
	((status == 0)) || exit "$status"
}

# config_check_box GLOBAL_FILE BOX_FILE [FOLDERS]: the schema, then what the box may be given.
config_check_box() {
	config_load "$1" "$2"
	config_vet "$1" "$2" "${3:-existing}"
}

config_check_named_box() {
	box_paths "$2"
	config_check_box "$1" "$BOX_CONFIG"
}

# config_check_candidate FILE CANDIDATE FOLDERS: for "attempt". Dies unless CANDIDATE can take FILE's place.
config_check_candidate() {
	local name status
	if [[ $1 != "$GLOBAL_CONFIG" ]]; then
		config_check_box "$GLOBAL_CONFIG" "$2" "$3"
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

# config_replace FILE FOLDERS COMMAND...: the command's output becomes FILE, if it passes the checks.
# Runs under config_locked, whose subshell the trap belongs to.
config_replace() {
	local file=$1 target status
	target=$(config_target "$file") || exit
	CONFIG_CANDIDATE=$target.$BASHPID.partial
	trap 'rm -f -- "$CONFIG_CANDIDATE"' EXIT
	"${@:3}" >"$CONFIG_CANDIDATE" || exit
	attempt status config_check_candidate "$file" "$CONFIG_CANDIDATE" "$2"
	((status == 0)) || exit "$status"
	if [[ -e $target ]]; then chmod --reference="$target" -- "$CONFIG_CANDIDATE"; fi
	sync -- "$CONFIG_CANDIDATE" || die "cannot write $target"
	mv -fT -- "$CONFIG_CANDIDATE" "$target"
}

# config_change [--planned] FILE set|unset|add|remove KEY [VALUE]: FILE is GLOBAL_CONFIG or a box's file.
config_change() {
	local folders=existing box_file=''
	if [[ $1 == --planned ]]; then folders=planned && shift; fi
	[[ $1 == "$GLOBAL_CONFIG" ]] || box_file=$1
	config_locked config_replace "$1" "$folders" config_helper edit "$GLOBAL_CONFIG" "$box_file" "${@:2}"
}

# draft_edit FILE ACTION KEY [VALUE]: for a box's settings that are not in force yet, so its folders are not checked.
draft_edit() {
	local global=$GLOBAL_CONFIG
	# Given the file of all boxes, "set" would warn of what that adds to a list, to a user who typed no such command.
	[[ $2 != set ]] || global=
	config_helper edit "$global" "$1" "${@:2}" >"$1.next"
	mv -fT -- "$1.next" "$1"
}

print_mount_entries() {
	local index
	for index in "${!MOUNT_HOSTS[@]}"; do
		printf '%q %q %s\n' "${MOUNT_HOSTS[index]}" "${MOUNT_GUESTS[index]}" "${MOUNT_WRITABLE[index]}"
	done
}

# print_own_setup: "KEY VALUE" for each set-up script, dotfile, MCP server and program of the loaded settings.
print_own_setup() {
	local key values
	for key in setup dotfiles claude.mcp; do
		config_list values "$key"
		print_lines "${values[@]/#/$key }"
	done
	[[ -z ${CONFIG['notify-command']-} ]] || printf 'notify-command %s\n' "${CONFIG['notify-command']}"
}

# config_vet_own_setup GLOBAL_FILE BOX_FILE: those that the loaded candidate adds.
config_vet_own_setup() {
	local known='' key value
	((${CONFIG['setup.#']:-0} + ${CONFIG['dotfiles.#']:-0} + ${CONFIG['claude.mcp.#']:-0})) || [[ -n ${CONFIG['notify-command']-} ]] || return 0
	use notify/command home/mcp home/setup-scripts
	if [[ $1 != "$GLOBAL_CONFIG" || $2 != "$BOX_CONFIG" ]]; then known=$( (config_load && print_own_setup) 2>/dev/null) || true; fi
	while read -r key value; do
		if has_line "$known" "$key $value"; then continue; fi
		case $key in
		setup) setup_script_require "$value" ;;
		dotfiles) dotfile_require "$value" ;;
		claude.mcp) mcp_warn_if_unknown "$value" ;;
		notify-command) notify_command_require "$value" ;;
		esac
	done < <(print_own_setup)
}

# config_vet GLOBAL_FILE BOX_FILE FOLDERS: for the loaded candidate. A change is checked only for what it adds,
# so that a fault elsewhere, such as a renamed share, does not stand in the way of its own repair.
config_vet() {
	local known='' entries index loaded=false
	if [[ $1 != "$GLOBAL_CONFIG" || $2 != "$BOX_CONFIG" ]] && [[ -f $BOX_CONFIG ]]; then
		known=$( (config_load && mounts_load && print_mount_entries) 2>/dev/null) || true
	fi
	mounts_load
	mapfile -t entries < <(print_mount_entries)
	for index in "${!entries[@]}"; do
		if has_line "$known" "${entries[index]}"; then continue; fi
		$loaded || vet_load_other_boxes
		loaded=true
		vet_mount "$3" "$index"
	done
	config_list entries ca-certs
	for index in "${!entries[@]}"; do vet_out_of_reach "${entries[index]}" ca-certs; done
	config_vet_own_setup "$1" "$2"
	use vm/disk
	disk_refuse_shrinking
}
