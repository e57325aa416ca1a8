# shellcheck shell=bash
# The repositories in a share, read by lib/guard/confined-git.sh. The commits that the user has accepted
# are one list of IDs for the whole box, so a renamed folder, a clone or a work tree changes nothing.

use guard/scan base/confined

REVIEW_COMMITS_FORMAT='aibox-guard-commits 1'

declare -ga REVIEW_REPOSITORIES=() REVIEW_BINDS=()

# review_load_repositories [known|first-sight]: PATH SHOWN pairs from the last scan, by path.
review_load_repositories() {
	local index fields=()
	REVIEW_REPOSITORIES=()
	[[ ! -f $BOX_DATA/guard/seen/repositories ]] || mapfile -d '' fields <"$BOX_DATA/guard/seen/repositories"
	for ((index = 1; index + 2 < ${#fields[@]}; index += 3)); do
		[[ -n ${1-} && ${fields[index + 2]} != "$1" ]] || REVIEW_REPOSITORIES+=("${fields[index]}" "${fields[index + 1]}")
	done
}

# Sets REVIEW_BINDS to the box's mounts, each at its own path, since git's pointers are absolute.
review_bind_mounts() {
	local root
	REVIEW_BINDS=()
	for root in "${GUARD_READ_ONLY[@]}" "${GUARD_ROOTS[@]}"; do REVIEW_BINDS+=(--read "$root" "$root"); done
}

# review_sandbox ACCEPTED_FILE ACTION [ARGUMENT...]: runs an action on each of REVIEW_REPOSITORIES.
review_sandbox() {
	local accepted=()
	((${#REVIEW_REPOSITORIES[@]} > 0)) || return 0
	have git || die 'git is not installed' 'install it: aibox setup packages'
	[[ ! -f $1 ]] || accepted=(--read "$1" /aibox/accepted)
	printf '%s\0' "${REVIEW_REPOSITORIES[@]}" |
		confined --any-mode "${REVIEW_BINDS[@]}" "${accepted[@]}" --read "$AIBOX_ROOT/lib/guard/confined-git.sh" /aibox/review \
			-- bash /aibox/review each "${@:2}"
}

review_only_ids() {
	grep -axE '[0-9a-f]{40}|[0-9a-f]{64}' || (($? == 1))
}

# The commits that the branches, tags and HEADs are at.
review_tips() {
	review_sandbox '' tips | review_only_ids
}

review_accepted_commits() {
	local file=$BOX_DATA/guard/commits format
	[[ -f $file ]] || return 0
	read -r format <"$file"
	[[ $format == "$REVIEW_COMMITS_FORMAT" ]] || die "$file is damaged, or from a newer aibox" 'move it away, then try again'
	review_only_ids <"$file"
}

review_commits_print() {
	echo "$REVIEW_COMMITS_FORMAT"
	{ review_accepted_commits && cat; } | sort -u
}

# Reads commit IDs.
review_accept_commits() {
	write_file "$BOX_DATA/guard/commits" review_commits_print
}

review_adopt_commits() {
	review_load_repositories first-sight
	((${#REVIEW_REPOSITORIES[@]} > 0)) || return 0
	review_bind_mounts
	review_tips | review_accept_commits
}

# review_file_was_accepted PATH SHA256: whether an accepted commit has this content at this path.
review_file_was_accepted() {
	REVIEW_REPOSITORIES=("${1%/*}" '')
	review_bind_mounts
	[[ $(review_sandbox "$BOX_DATA/guard/commits" versions "${1##*/}" 2>/dev/null) == *"$2"* ]]
}
