# Questions about folders that need no program and read no file. lib/base/path-identity.sh sees through links and mounts.

# path_within PATH FOLDER: by spelling alone.
path_within() {
	[[ $1 == "$2" || $1 == "${2%/}"/* ]]
}

# nearest_existing VARIABLE PATH: an absolute path itself, or the closest thing above it that is there.
nearest_existing() {
	local nearest_path=$2
	while [[ ! -e ${nearest_path:-/} ]]; do nearest_path=${nearest_path%/*}; done
	printf -v "$1" '%s' "${nearest_path:-/}"
}

# outermost_paths ARRAY PATH...: the paths that lie within no other.
outermost_paths() {
	local -n outermost=$1
	local path other
	outermost=()
	for path in "${@:2}"; do
		for other in "${@:2}"; do
			if [[ $path != "$other" ]] && path_within "$path" "$other"; then continue 2; fi
		done
		for other in "${outermost[@]}"; do if [[ $path == "$other" ]]; then continue 2; fi; done
		outermost+=("$path")
	done
}

# find_repository VARIABLE FOLDER: the nearest one at or above it, short of the home. Not with git, which
# would read the repository's settings.
find_repository() {
	local candidate=$2
	while [[ -n $candidate && ! $candidate -ef $HOME ]]; do
		[[ -e $candidate/.git ]] && printf -v "$1" '%s' "$candidate" && return 0
		candidate=${candidate%/*}
	done
	return 1
}
