# The names that a box may not see. helpers/share-rules enforces them in the share's daemon. Needs config_load.

use base/confined settings/read share/mounts

HIDE_SEARCH_SECONDS=10
HIDE_PATHS_SHOWN=10

# Prints the list as helpers/common/hide.h reads it.
hide_print_list() {
	local names
	config_list names hide
	((${#names[@]} == 0)) || printf '%s\0' "${names[@]}"
}

# A running daemon follows this file.
hide_write_list() {
	hide_print_list | cmp -s - "$BOX_RUN/hide/names" || write_file "$BOX_RUN/hide/names" hide_print_list
}

hide_is_in_use() {
	[[ -s $BOX_RUN/hide/names ]]
}

# hide_as_list NAME...: as YAML, in which a bare name could not start with "!" or "*", or hold a comma.
hide_as_list() {
	jq -nc '$ARGS.positional' --args -- "$@"
}

# hide_search ARRAY secrets|tracked NAME...: the paths that lib/share/confined-git.sh finds in the box's folders, given
# a list of those names. The status is 1 if it did not get through them all.
hide_search() {
	local root folders=() sandbox=()
	mounts_load
	for root in "${MOUNT_HOSTS[@]}"; do
		if [[ -d $root ]]; then folders+=("$root") sandbox+=(--read "$root" "$root"); fi
	done
	mapfile -d '' "$1" < <(confined "${sandbox[@]}" --read "$AIBOX_ROOT/lib/share/confined-git.sh" /.hide/search \
		--read "$AIBOX_BIN/aibox-hide" /.hide/filter --seconds "$HIDE_SEARCH_SECONDS" -- \
		bash /.hide/search "$2" "${folders[@]}" < <((($# < 3)) || printf '%s\0' "${@:3}") 2>/dev/null)
	wait "$!"
}

# hide_shorten ARRAY: cuts a list of paths down to what a message shows.
hide_shorten() {
	local -n shown_paths=$1
	local more=$((${#shown_paths[@]} - HIDE_PATHS_SHOWN))
	shown_paths=("${shown_paths[@]//$'\n'/?}")
	((more <= 0)) || shown_paths=("${shown_paths[@]:0:HIDE_PATHS_SHOWN}" "and $more more")
}

# hide_warn_of_tracked NAME...: of the loaded list, so its exceptions count.
hide_warn_of_tracked() {
	local entry entries tracked
	config_list entries hide
	for entry in "${entries[@]}"; do
		if [[ $entry == '!'* ]]; then set -- "$@" "$entry"; fi
	done
	hide_search tracked tracked "$@" || warn "not every repository of box '$BOX' could be checked for tracked files of that name"
	((${#tracked[@]} > 0)) || return 0
	hide_shorten tracked
	warn 'git tracks these, so the box and its tasks can still read them in the history, and git there takes them for deleted:' \
		"${tracked[@]}" 'stop tracking each (git rm --cached FILE), and replace the secrets that it held'
}
