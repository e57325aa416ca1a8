# The repositories in a share, read by lib/guard/confined-git.sh. The commits that the user has accepted
# are one list of IDs for the whole box, so a renamed folder, a clone or a worktree changes nothing.

use base/confined guard/folders

GUARD_COMMITS_FORMAT='aibox-guard-commits 1'

# review_list_repositories ARRAY [known|first-sight]: PATH SHOWN pairs from the last scan, by path.
review_list_repositories() {
	local -n listed_repositories=$1
	local index fields=()
	listed_repositories=()
	if [[ -f $BOX_DATA/guard/seen/repositories ]]; then mapfile -d '' fields <"$BOX_DATA/guard/seen/repositories"; fi
	for ((index = 1; index + 2 < ${#fields[@]}; index += 3)); do
		if [[ -z ${2-} || ${fields[index + 2]} == "$2" ]]; then listed_repositories+=("${fields[@]:index:2}"); fi
	done
}

# review_mount_options ARRAY: options of "confined" for the box's folders, each at its own path, since git's pointers
# are absolute.
review_mount_options() {
	local -n mount_options=$1
	local root
	mount_options=()
	for root in "${GUARD_READ_ONLY[@]}" "${GUARD_ROOTS[@]}"; do mount_options+=(--read "$root" "$root"); done
}

# review_git REPOSITORIES_ARRAY ACCEPTED_FILE [CONFINED OPTION...] -- ACTION [ARGUMENT...]: runs the action on each.
review_git() {
	local -n git_repositories=$1
	local options=()
	((${#git_repositories[@]} > 0)) || return 0
	have git || die 'git is not installed' 'install it: aibox setup packages'
	if [[ -f $2 ]]; then options=(--read "$2" /aibox/accepted); fi
	shift 2
	while [[ $1 != -- ]]; do options+=("$1") && shift; done
	printf '%s\0' "${git_repositories[@]}" |
		confined --any-mode "${options[@]}" --read "$AIBOX_ROOT/lib/guard/confined-git.sh" /aibox/review -- bash /aibox/review each "${@:2}"
}

review_only_ids() {
	grep -axE '[0-9a-f]{40}|[0-9a-f]{64}' || (($? == 1))
}

# review_tips REPOSITORIES_ARRAY CONFINED_OPTION...: the commits that the branches, tags and HEADs are at.
review_tips() {
	review_git "$1" '' "${@:2}" -- tips | review_only_ids
}

review_accepted_commits() {
	local file=$BOX_DATA/guard/commits format
	[[ -f $file ]] || return 0
	read -r format <"$file"
	[[ $format == "$GUARD_COMMITS_FORMAT" ]] || die "$file is damaged, or from a newer aibox" 'move it away, then try again'
	review_only_ids <"$file"
}

review_commits_print() {
	echo "$GUARD_COMMITS_FORMAT"
	{ review_accepted_commits && cat; } | sort -u
}

# Reads commit IDs.
review_accept_commits() {
	write_file "$BOX_DATA/guard/commits" review_commits_print
}

review_adopt_commits() {
	local repositories mounts
	review_list_repositories repositories first-sight
	((${#repositories[@]} > 0)) || return 0
	review_mount_options mounts
	review_tips repositories "${mounts[@]}" | review_accept_commits
}

# review_file_was_accepted PATH SHA256: whether an accepted commit has this content at this path.
review_file_was_accepted() {
	local repositories=("${1%/*}" '') mounts
	review_mount_options mounts
	[[ $(review_git repositories "$BOX_DATA/guard/commits" "${mounts[@]}" -- versions "${1##*/}" 2>/dev/null) == *"$2"* ]]
}

# Keeps what is left of the accepted commits. The first release made that file only for a share with a repository.
guard_mend_commits() {
	local file=$BOX_DATA/guard/commits lines=() fault=damaged
	if [[ -e $file ]]; then mapfile lines <"$file"; else fault=missing; fi
	if [[ ${lines[0]-} == "${GUARD_COMMITS_FORMAT% *} "[0-9]*$'\n' && ${lines[-1]} == *$'\n' ]]; then return 0; fi
	if [[ -e $file || -e $BOX_DATA/guard/folders ]]; then warn "$file is $fault, so commits that you had accepted may count as new"; fi
	((${#lines[@]} == 0)) || [[ ${lines[-1]} == *$'\n' ]] || unset 'lines[-1]'
	write_file "$file" printf '%s' "$GUARD_COMMITS_FORMAT"$'\n' "${lines[@]:1}"
}
