# The environment of the user's own programs. A variable that leads into a share is left out, since a guest
# would choose what runs: an activated Python environment or node_modules/.bin on PATH is the usual case.

use base/path-identity settings/host-env runtime/supervisors share/safety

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
	local map name folders
	local -A merged=()
	for map; do
		local -n variables=$map
		for name in "${!variables[@]}"; do merged[$name]=${variables[$name]}; done
		unset -n variables
	done
	unset 'merged[PWD]' 'merged[OLDPWD]' 'merged[_]'
	mapfile -d '' folders < <(print_all_writable_folders && printf 'end\0')
	[[ ${folders[*]: -1} == end ]] || die 'cannot tell which folders the boxes can write' 'check the settings: aibox config check'
	unset 'folders[-1]'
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

# user_env_set NAME VALUE
user_env_set() {
	USER_ENV[$1]=$2
}

# user_env_become COMMAND...: this process becomes the command, with USER_ENV and the user's umask.
user_env_become() {
	umask "$CALLER_UMASK"
	become_with USER_ENV "$@"
}

# Fills USER_ENV with the user's variables, less what leads into a share.
caller_load_user_env() {
	[[ -z ${USER_ENV[PATH]-} ]] || return 0
	user_env_load CALLER_ENV
}

# caller_find_program VARIABLE NAME: where the user's program is. Fails if they have none.
caller_find_program() {
	local found_program
	caller_load_user_env
	found_program=$(PATH=${USER_ENV[PATH]} type -P -- "$2") && [[ $found_program == /* ]] || return 1
	printf -v "$1" '%s' "$found_program"
}

# as_caller COMMAND...: runs one of the user's programs, in "/".
as_caller() {
	caller_load_user_env
	(user_env_become "$@")
}

# Fills USER_ENV for a program of the user's that a box sets off. It gets the box's capture on top of
# what the user's systemd gives its units.
host_env_load_user_env() {
	local entry runtime
	local -A manager=()
	if box_manager runtime; then
		while IFS= read -rd '' entry; do
			# shellcheck disable=SC2034 # Read by user_env_load.
			manager[${entry%%=*}]=${entry#*=}
		done < <(manager_systemctl "$runtime" show-environment --output=json | jq -j 'to_entries[] | "\(.key)=\(.value)", "\u0000"')
	fi
	host_env_load
	user_env_load manager CALLER_ENV HOST_ENV
}
