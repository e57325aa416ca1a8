# shellcheck shell=bash
# The environment of the user's own programs. A variable that leads into a share is left out, since a guest
# would choose what runs: an activated Python environment or node_modules/.bin on PATH is the usual case.

use share/safety

# By name: what was left out of each variable.
declare -gA USER_ENV_WITHHELD=()
declare -gA USER_ENV

# leads_into_share TEXT FOLDER...: the text names something in one of the folders, or is a path that passes through one.
leads_into_share() {
	local folder
	for folder in "${@:2}"; do
		identity_resolve "$folder"
		if [[ " $1/" == *[!A-Za-z0-9_.-]@("${folder%/}"|"${RESOLVED[$folder]}")[/:\ \'\"]* ]]; then return 0; fi
		if [[ $1 == /* ]] && { folder_holds "$folder" "$1" || folder_steers "$folder" "$1"; }; then return 0; fi
	done
	return 1
}

# user_env_filter_list NAME VALUE FOLDER...: a search path keeps its other entries. A relative entry goes too,
# since the program may change to a share, as an editor does.
user_env_filter_list() {
	local entry entries kept=()
	mapfile -t -d : entries < <(printf '%s:' "$2")
	for entry in "${entries[@]}"; do
		if [[ $entry != /* && $1 == @(PATH|LD_LIBRARY_PATH) ]] || leads_into_share "$entry" "${@:3}"; then
			USER_ENV_WITHHELD[$1]+=${USER_ENV_WITHHELD[$1]:+:}${entry:-.}
		else
			kept+=("$entry")
		fi
	done
	local IFS=:
	if ((${#kept[@]})); then USER_ENV[$1]=${kept[*]}; fi
}

# user_env_load MAP...: fills USER_ENV from these maps of variables, of which the later win.
user_env_load() {
	# shellcheck disable=SC2034 # Set by vet_load_other_boxes.
	local map name folders OTHER_BOXES OTHER_FOLDERS
	local -A merged=()
	for map; do
		local -n variables=$map
		for name in "${!variables[@]}"; do merged[$name]=${variables[$name]}; done
		unset -n variables
	done
	unset 'merged[PWD]' 'merged[OLDPWD]' 'merged[_]'
	BOX='' vet_load_other_boxes
	folders=("${OTHER_FOLDERS[@]}")
	USER_ENV=() USER_ENV_WITHHELD=()
	for name in "${!merged[@]}"; do
		if [[ $name == *@(PATH|_DIRS) && -n ${merged[$name]} ]]; then
			user_env_filter_list "$name" "${merged[$name]}" "${folders[@]}"
		elif leads_into_share "${merged[$name]}" "${folders[@]}"; then
			USER_ENV_WITHHELD[$name]=${merged[$name]}
		else
			USER_ENV[$name]=${merged[$name]}
		fi
	done
	USER_ENV[PATH]=${USER_ENV[PATH]:-$PATH}
}

# user_env_become COMMAND...: this process becomes the command, with USER_ENV and the user's umask.
user_env_become() {
	umask "$CALLER_UMASK"
	become_with USER_ENV "$@"
}
