# Running git on the user's repository for a fork. git itself only ever runs in lib/fork/confined-git.sh, and sees only
# the folders that it needs.

use base/confined base/folders share/safety

FORK_GIT_SECONDS=900

# The folders that git needs for the repository, and those that some box can write.
declare -ga FORK_FOLDERS=() FORK_SHARED_FOLDERS=()

# fork_find_repository VARIABLE FOLDER
fork_find_repository() {
	find_repository "$@" || die "$2 is not in a git repository, and a task or a workspace starts from a commit" 'go to one, or make one: git init'
}

# fork_add_folder PATH: lets the sandbox see it. If a box can write there, the sandbox gets that box's
# whole folder and the status is 1, since the host must neither resolve nor believe what is in it.
fork_add_folder() {
	local root path form
	for form in --no-symlinks --physical; do
		path=$(realpath -m "$form" -- "$1") || return
		for root in "${FORK_SHARED_FOLDERS[@]}"; do
			path_within "$path" "$root" || continue
			FORK_FOLDERS+=("$root")
			return 1
		done
	done
	[[ -d $path ]] && FORK_FOLDERS+=("$path")
}

# fork_follow_pointer VARIABLE FILE BASE: the folder that a .git or commondir file names, if it is the user's own.
fork_follow_pointer() {
	local target
	IFS= read -r target <"$2" || true
	target=${target#gitdir: }
	[[ $target == /* ]] || target=$3/$target
	printf -v "$1" '%s' "$target"
	fork_add_folder "$target"
}

# fork_find_git_folder VARIABLE FOLDER: gives the repository's git folder, and adds each folder on the way to it. Fails if
# a box can write there.
fork_find_git_folder() {
	local found=$2/.git
	fork_add_folder "$2" || return
	if [[ -f $found ]]; then fork_follow_pointer found "$found" "$2"; else fork_add_folder "$found"; fi || return
	if [[ -f $found/commondir ]]; then fork_follow_pointer found "$found/commondir" "$found" || return; fi
	printf -v "$1" '%s' "$found"
}

# fork_open_repository FOLDER: sets FORK_FOLDERS to what git needs for it, as a linked worktree's git folder,
# and FORK_REFS_FOLDER to the one of them that holds its branches.
fork_open_repository() {
	local git=$1/.git borrowed own=true
	FORK_REPOSITORY=$1 FORK_FOLDERS=()
	vet_load_other_boxes ''
	((${#OTHER_FOLDERS[@]} == 0)) || mapfile -d '' FORK_SHARED_FOLDERS < <(realpath -qze -- "${OTHER_FOLDERS[@]}")
	[[ -e $git ]] || die "the repository $1 is gone" 'put it back, and try again'
	fork_find_git_folder git "$1" || own=false
	FORK_REFS_FOLDER=${FORK_FOLDERS[-1]}
	$own && [[ -f $git/objects/info/alternates ]] || return 0
	while IFS= read -r borrowed; do
		[[ $borrowed != /* ]] || fork_add_folder "$borrowed" || true
	done <"$git/objects/info/alternates"
}

# fork_sandbox [CONFINED OPTION...] -- ACTION ARGUMENT...: sets FORK_SAID to the output, or to the reason for failing.
fork_sandbox() {
	local options=() status=0
	while [[ $1 != -- ]]; do options+=("$1") && shift; done
	FORK_SAID=$(confined "${options[@]}" --seconds "$FORK_GIT_SECONDS" --read "$AIBOX_ROOT/lib/fork/confined-git.sh" /.fork/script \
		-- bash /.fork/script "${@:2}" 2>&1 | tr -d '\0' | tail -c 1000000) || status=$?
	((status != 124)) || FORK_SAID="git took more than $((FORK_GIT_SECONDS / 60)) minutes over it"
	return "$status"
}

# fork_in_repository --read|--write [CONFINED OPTION...] -- ACTION ARGUMENT...
# The rest stays read-only even for --write: a link in a shared git folder could lead to a worktree that is not shared.
fork_in_repository() {
	local folder folders=()
	for folder in "${FORK_FOLDERS[@]}"; do folders+=(--read "$folder" "$folder"); done
	if [[ $1 == --write ]]; then folders+=(--write "$FORK_REFS_FOLDER" "$FORK_REFS_FOLDER"); fi
	fork_sandbox "${folders[@]}" --chdir "$FORK_REPOSITORY" "${@:2}" </dev/null
}

# fork_locate FOLDER BRANCH COMMIT...: as "locate" in lib/fork/confined-git.sh, or nothing if the repository cannot be
# read. Listings ask this, so a repository that holds git up is soon given up on.
fork_locate() (
	FORK_GIT_SECONDS=10
	[[ -e $1/.git ]] || exit 0
	fork_open_repository "$1"
	fork_in_repository --read -- locate "${@:2}" || exit 0
	grep -xE 'branch|elsewhere|gone' <<<"$FORK_SAID" || true
)

fork_repository_fail() {
	local lines
	mapfile -t lines < <(tail -n 6 <<<"$FORK_SAID")
	die "cannot use the repository $FORK_REPOSITORY: ${lines[0]}" "${lines[@]:1}"
}
