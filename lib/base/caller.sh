# The folder and the environment that the user started us with (lib/entry.sh). Our own programs see
# neither. The user's programs, such as an editor or a password manager, get the environment back.

CALLER_DIR=${CALLER_DIR:-$PWD}
# shellcheck disable=SC2034 # Read by undo.
CALLER_DIR_IS_GONE=${CALLER_DIR_IS_GONE:-false}
declare -gA CALLER_ENV

# caller_remember NAME=VALUE...
caller_remember() {
	local entry
	for entry; do
		if [[ $entry == [A-Za-z_]*=* && ${entry%%=*} != *[!A-Za-z0-9_]* ]]; then CALLER_ENV[${entry%%=*}]=${entry#*=}; fi
	done
}

# caller_export NAME...: hands those of the user's variables to our own programs.
caller_export() {
	local name
	for name; do
		if [[ -n ${CALLER_ENV[$name]+set} ]]; then export "$name=${CALLER_ENV[$name]}"; fi
	done
}

# A project's own shell, such as direnv's, may point these into the project. The guest would then write our
# settings and keys, so one that lies in the share of a box at the usual place is ignored.
caller_export_xdg_folders() {
	local name folder index shares=() usual=${HOME-}/.config/aibox
	local files=("$usual"/boxes/*.yaml)
	for name in XDG_{CONFIG,DATA,STATE}_HOME XDG_RUNTIME_DIR; do
		folder=${CALLER_ENV[$name]-}
		[[ $folder == /* ]] || continue
		if [[ ${#files[@]} != 0 && ${#shares[@]} == 0 && $folder != @("${HOME-}"/.@(config|local/share|local/state)|/run/user/+([0-9])) ]]; then
			mapfile -d '' shares < <(exec "$AIBOX_ROOT/build/bin/aibox-config" shares "$usual/config.yaml" "${files[@]}" 2>/dev/null)
		fi
		while [[ -n $folder ]]; do
			for ((index = 1; index < ${#shares[@]}; index += 2)); do
				if [[ $folder -ef ${shares[index]} ]]; then continue 3; fi
			done
			folder=${folder%/*}
		done
		caller_export "$name"
	done
}

# caller_path VARIABLE PATH: a path that the user typed, made absolute.
caller_path() {
	if [[ $2 == /* ]]; then printf -v "$1" '%s' "$2"; else printf -v "$1" '%s' "${CALLER_DIR%/}/$2"; fi
}

# caller_enter FOLDER: goes on as if the command had been typed there. Fails if the folder cannot be entered.
caller_enter() {
	CALLER_DIR=$(cd -P -- "$1" 2>/dev/null && pwd)
}

# become_with MAP COMMAND...: this process becomes the command, with those variables and no others. Not by
# "env -i", whose arguments any user can read. The positional parameters hold the work, since any name may be in the map.
become_with() {
	local -n become_variables=$1
	local become_name become_entries=()
	for become_name in "${!become_variables[@]}"; do become_entries+=("$become_name=${become_variables[$become_name]}"); done
	set -- "${become_entries[@]}" -- "${@:2}"
	# shellcheck disable=SC2046 # A list of names.
	export -n $(compgen -e)
	while [[ $1 != -- ]]; do
		# Unsetting fails for the shell's read-only variables, which it sets anew in any case.
		if unset -v "${1%%=*}"; then export "${1?}"; fi
		shift
	done 2>/dev/null
	exec "${@:2}"
}
