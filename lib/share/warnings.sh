# Warnings about a share that is allowed, but will not behave as the user expects.

use base/folders base/path-identity share/mounts

# How long a start may spend on looking through a large share.
HARD_LINK_SEARCH_SECONDS=2

# Warns if the share is a worktree whose git folder the box does not have. A guest may have written the pointer, so it
# is only shown, and the user decides whether to mount it.
hint_outside_git_folder() {
	local share=$1 pointer index
	[[ -f $share/.git && ! -L $share/.git ]] || return 0
	pointer=$(dd if="$share/.git" iflag=nofollow,nonblock bs=4096 count=1 status=none | tr -d '\0\r') || return 0
	if [[ $pointer != 'gitdir: '* || $pointer == *$'\n'* ]]; then return 0; fi
	pointer=${pointer#gitdir: }
	[[ $pointer == /* ]] || pointer=$share/$pointer
	pointer=$(realpath -sm -- "$pointer")
	if [[ $pointer == */worktrees/* ]]; then pointer=${pointer%/worktrees/*}; fi
	for index in "${!MOUNT_GUESTS[@]}"; do
		if path_within "$pointer" "${MOUNT_GUESTS[index]}"; then return 0; fi
	done
	warn "git will not work in $share: its .git points to $pointer, which the box does not have" \
		"if that is this project's repository, mount it: $(box_command config add mounts \
			"$(quoted "{host: $(jq -n --arg path "$pointer" '$path'), writable: true}")")"
}

# A file with more links than the share holds of it has one outside.
hint_outside_hard_links() {
	local found
	found=$({ timeout "$HARD_LINK_SEARCH_SECONDS" find -P "$1/" -xdev -type f -links +1 -printf '%i %n %P\n' 2>/dev/null || true; } |
		awk '{ seen[$1]++; links[$1] = $2; name[$1] = $0 }
			END { for (inode in seen) if (seen[inode] < links[inode]) { count++; one = name[inode] }
				if (count) { sub(/^[0-9]+ [0-9]+ /, "", one); print count, one } }')
	[[ -z $found ]] || warn "${found%% *} file(s) in $1, such as ${found#* }, are hard links to files outside it: a write in the guest changes both" \
		"copy instead: git clone --no-hardlinks, uv's --link-mode=copy, pnpm's --package-import-method=copy"
}

hint_linked_dotfiles() {
	local file
	for file in "$HOME"/.[!.]*; do
		if [[ -L $file ]] && folder_holds "$1" "$file"; then
			warn "$file is a link into $1, so the guest can change it"
		fi
	done
}

# Needs the MOUNT arrays.
share_hints() {
	local index
	for index in "${!MOUNT_HOSTS[@]}"; do
		[[ ${MOUNT_WRITABLE[index]} == true ]] || continue
		hint_outside_git_folder "${MOUNT_HOSTS[index]}"
		hint_outside_hard_links "${MOUNT_HOSTS[index]}"
		hint_linked_dotfiles "${MOUNT_HOSTS[index]}"
	done
}
