# Carrying a condition of the user's git settings, such as includeIf "gitdir:~/work/", into a box. The guest's git judges
# it there, so the host looks at no repository, and a repository that is made later gets the right settings too.

use base/path-identity share/mounts

# Pairs of a folder on the host and its path in the guest.
declare -ga GIT_PLACES=()

# git_places_load [HOST_FOLDER GUEST_FOLDER]: the box's folders, or else that one clone.
git_places_load() {
	local index
	GIT_PLACES=("$@")
	(($# == 0)) || return 0
	mounts_load
	for index in "${!MOUNT_HOSTS[@]}"; do
		identity_resolve "${MOUNT_HOSTS[index]}"
		GIT_PLACES+=("${MOUNT_HOSTS[index]}" "${MOUNT_GUESTS[index]}" "${RESOLVED[${MOUNT_HOSTS[index]}]}" "${MOUNT_GUESTS[index]}")
	done
}

# git_pattern_matches PATTERN PATH: as in git, only "**" crosses a slash.
git_pattern_matches() {
	local glob=${1//[()|]/?}
	glob=${glob//'**/'/$'\001'}
	glob=${glob//'**'/$'\002'}
	glob=${glob//'*'/'*([!/])'}
	glob=${glob//$'\001'/'?(*/)'}
	# shellcheck disable=SC2053 # A pattern.
	[[ $2 == ${glob//$'\002'/'*'} ]]
}

# git_print_folder_patterns PATTERN: those that match the same repositories in the guest.
git_print_folder_patterns() {
	local index host guest literal
	for ((index = 0; index < ${#GIT_PLACES[@]}; index += 2)); do
		host=${GIT_PLACES[index]} guest=${GIT_PLACES[index + 1]}
		literal=${guest//[\\*?[]/?}
		if [[ $1 == "$host"/* ]]; then
			printf '%s\n' "$literal${1:${#host}}"
		elif [[ $1 == */'**' ]] && git_pattern_matches "$1" "$host/"; then
			printf '%s\n' "$literal/**"
		elif git_pattern_matches "$1" "$host/.git"; then
			printf '%s\n' "$literal/.git"
		elif [[ $host == "$guest" && $host/ == "${1%%[*?[]*}"* ]]; then
			printf '%s\n' "$1"
		fi
	done
}

# git_print_conditions CONDITION FILE: the guest's forms of a condition in that file, one a line. A condition about
# a folder that the box does not have has none.
git_print_conditions() (
	local kind=${1%%:*} pattern=${1#*:}
	[[ $kind == gitdir?(/i) ]] || { printf '%s\n' "$1" && return; }
	case $pattern in
	\~/*) pattern=${HOME%/}/${pattern#*/} ;;
	./*) pattern=${2%/*}/${pattern#*/} ;;
	[!/]*) pattern="**/$pattern" ;;
	esac
	if [[ $pattern == */ ]]; then pattern+='**'; fi
	if [[ $kind == gitdir/i ]]; then shopt -s nocasematch; fi
	git_print_folder_patterns "$pattern" | awk -v kind="$kind" '!seen[$0]++ { print kind ":" $0 }'
)
