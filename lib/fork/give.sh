# What a fork's guest is given of the user's repository: a commit with its submodules and large files, and where asked
# for, its history and the uncommitted work. All need fork_open_repository.

use base/confined share/hide vm/pause fork/ask-guest fork/repository

FORK_LISTED_FILES=10

# fork_resolve COMMIT_VARIABLE REF_VARIABLE NAME: its commit, and the branch that NAME stands for, or else NAME itself.
fork_resolve() {
	fork_in_repository --read -- resolve "$3" || fork_repository_fail
	[[ ${FORK_SAID##*$'\n'} =~ ^([0-9a-f]{64}|[0-9a-f]{40})\ (.*)$ ]] || fork_repository_fail
	printf -v "$1" '%s' "${BASH_REMATCH[1]}"
	printf -v "$2" '%s' "${BASH_REMATCH[2]:-$3}"
}

# fork_ignore_options ARRAY: for the sandbox to see the user's list of files to ignore.
fork_ignore_options() {
	local -n ignore_options=$1
	local ignore
	ignore=$(caller_export GIT_CONFIG_{GLOBAL,SYSTEM,NOSYSTEM} && git -C / config --includes --path core.excludesFile 2>/dev/null) || ignore=$USER_CONFIG_DIR/git/ignore
	ignore_options=()
	# shellcheck disable=SC2034 # The caller's array.
	if [[ -f $ignore ]]; then ignore_options=(--read "$ignore" /.fork/ignore); fi
}

# fork_note_lines HEADING TEXT: the first few lines of TEXT.
fork_note_lines() {
	local lines more=()
	mapfile -t lines <<<"$2"
	((${#lines[@]} <= FORK_LISTED_FILES)) || more=("and $((${#lines[@]} - FORK_LISTED_FILES)) more")
	note "$1" "${lines[@]:0:FORK_LISTED_FILES}" "${more[@]}"
}

# fork_list_uncommitted task|workspace
fork_list_uncommitted() {
	local options
	fork_ignore_options options
	if ! fork_in_repository --read "${options[@]}" -- uncommitted; then
		warn "the $1 will not see uncommitted files, and git could not list them:" "${FORK_SAID##*$'\n'}"
	elif [[ -n $FORK_SAID ]]; then
		fork_note_lines "The $1 will not see these uncommitted changes (--dirty takes them along):" "$FORK_SAID"
	fi
}

# fork_pack COMMIT HISTORY [KNOWN [OTHERS]]: into .work/given. The guest has the history of the commit KNOWN already, and
# also gets that of each commit in the list OTHERS.
fork_pack() {
	local line
	rm -rf -- "$FORK_WORK/given"
	mkdir -p -- "$FORK_WORK/given"
	fork_in_repository --read --write "$FORK_WORK/given" /.fork/given -- give "$1" "$2" "${3-}" "${4-}" || fork_repository_fail
	while IFS= read -r line; do
		case $line in
		'no submodule '*) warn "the submodule ${line#* * } is left empty, since this repository lacks its commit" \
			'to get it: git submodule update --init --recursive' ;;
		'no large files '*) warn "this repository lacks $(counted "${line//[!0-9]/}" 'file') of Git LFS, so the clone gets only pointers" \
			'to get them: git lfs fetch' ;;
		esac
	done <<<"$FORK_SAID"
}

# fork_pack_uncommitted COMMIT: adds to .work/given. Called in the project's box, after config_load.
fork_pack_uncommitted() {
	local options status=0
	fork_ignore_options options
	hide_print_list >"$FORK_WORK/hidden"
	# A running guest could swap a listed folder for a symlink to a hidden one while the files are read.
	if [[ -s $FORK_WORK/hidden ]]; then lock_box && vm_pause; fi
	fork_in_repository --read "${options[@]}" --write "$FORK_WORK/given" /.fork/given --read "$FORK_WORK/hidden" /.fork/hidden \
		--read "$AIBOX_BIN/aibox-hide" /.fork/filter -- give_uncommitted "$1" || status=$?
	if [[ -s $FORK_WORK/hidden ]]; then vm_resume && unlock "box-$BOX"; fi
	rm -- "$FORK_WORK/hidden"
	((status == 0)) || fork_repository_fail
	[[ -z $FORK_SAID ]] || fork_note_lines 'These uncommitted changes stay behind:' "$FORK_SAID"
}

# fork_prepare task|workspace COMMIT HISTORY DIRTY COMMAND...: packs all that a new fork starts with. The command, which
# makes the fork's box, runs meanwhile.
fork_prepare() {
	local packing listing='' status
	fork_pack "$2" "$3" &
	packing=$!
	if ! $4; then
		fork_list_uncommitted "$1" &
		listing=$!
	fi
	attempt status "${@:5}"
	wait "$packing" || status=$?
	[[ -z $listing ]] || wait "$listing"
	((status == 0)) || exit "$status"
	if $4; then fork_pack_uncommitted "$2"; fi
}

fork_print_given() {
	confined --read "$FORK_WORK/given" /given -- tar -c -C /given .
}

# fork_give make_lasting|take: has the guest make its clone of .work/given, or add that to its clone. Fails with a complaint.
fork_give() {
	fork_print_given | fork_guest "$FORK_TRANSFER_SECONDS" clone "$1" 2>&1 | fork_keep_complaint
}
