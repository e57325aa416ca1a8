# Showing, accepting and restoring what the guard found. All of it needs a guard_scan first.

use base/folders settings/read share/mounts share/user-env guard/baseline guard/commits guard/folders guard/scan

REVIEW_DIFF_LIMIT=500

# Positions in the loaded report.
declare -ga REVIEW_CHOSEN=()

# Sets REVIEW_WORK, which goes when the command ends.
review_make_work_folder() {
	mkdir -p -- "$BOX_DATA/guard"
	# A review that was killed left its folder.
	find "$BOX_DATA/guard" -maxdepth 1 -name 'review.*' -mtime +0 -exec rm -rf -- {} +
	REVIEW_WORK=$(mktemp -d -- "$BOX_DATA/guard/review.XXXXXX")
	trap 'rm -rf -- "$REVIEW_WORK"' EXIT
}

review_choose_all() {
	local index
	REVIEW_CHOSEN=()
	for ((index = 0; index < GUARD_LOADED; index++)); do REVIEW_CHOSEN+=("$index"); done
}

# review_print_paths WORD...: each as a full path that ends in NUL. No link in a share is resolved.
review_print_paths() {
	local word
	for word; do
		[[ $word == /* ]] || word=$CALLER_DIR/$word
		printf '%s\0' "$word"
	done | xargs -0r realpath -zms --
}

# review_index MAP: the findings' positions, under "word ID", "word SHOWN", and "within FOLDER/" for each folder above.
review_index() {
	local -n review_positions=$1
	local index path
	for ((index = 0; index < GUARD_LOADED; index++)); do
		guard_finding "$index"
		review_positions["word ${FINDING[id]}"]+=" $index"
		review_positions["word ${FINDING[shown]}"]+=" $index"
		path=${FINDING[path]}/
		while [[ $path == */* ]]; do
			path=${path%/*}
			review_positions["within $path/"]+=" $index"
		done
	done
}

# review_choose WORD...: each is an ID, a path, or a folder that stands for all below it.
review_choose() {
	local word index path paths found share='' next=0
	local -A positions=()
	review_index positions
	mapfile -d '' paths < <(review_print_paths "$@")
	((${#paths[@]} == $#)) || die 'one of the names cannot be a path' "see the risky changes: $(box_command review --risky)"
	if has_share; then IFS= read -rd '' share < <(realpath -zm -- "${CONFIG[share]}"); fi
	REVIEW_CHOSEN=()
	for word; do
		[[ -n $word ]] || usage_error 'a path cannot be empty'
		path=${paths[next++]%/}
		found=${positions["word $word"]-}${positions["within $path/"]-}
		if [[ -n $share ]] && path_within "$path" "${CONFIG[share]}"; then found+=${positions["within $share${path#"${CONFIG[share]}"}/"]-}; fi
		for index in $found; do REVIEW_CHOSEN[index]=$index; done
		[[ -z $found ]] || continue
		if [[ $word =~ ^[0-9a-f]{32}$ ]]; then
			die "no risky change has the ID $word: the file may have changed again" "look again: $(box_command review)"
		fi
		die "there is no risky change at '$word'" "see those that there are: $(box_command review --risky)"
	done
}

# review_chosen FIELD: one line for each chosen finding.
review_chosen() {
	local index
	for index in "${REVIEW_CHOSEN[@]}"; do
		guard_finding "$index"
		printf '%s\n' "${FINDING[$1]}"
	done
}

# Compares the copies that the scan made, so it shows the very version that the ID names.
review_finding_diff() {
	local side files=()
	[[ ${FINDING[before_mode]} == "${FINDING[after_mode]}" ]] || echo "mode ${FINDING[before_mode]:-none} -> ${FINDING[after_mode]:-none}"
	for side in before after; do
		if [[ -z ${FINDING[${side}_mode]} ]]; then
			files+=(/dev/null)
		elif [[ ${FINDING[${side}_object]} =~ ^[0-9a-f]{64}$ ]]; then
			files+=("$BOX_DATA/guard/objects/${FINDING[${side}_object]}")
		else
			echo 'No diff: the guard keeps no copy of a folder, of packed-refs, or of a file that is unreadable or over 1 MiB.'
			return
		fi
	done
	# The diff is forced to be text. A shell runs a script that has a NUL in it, and "Binary files differ" would hide
	# what it does.
	diff --text --unified --label accepted --label now -- "${files[@]}" || (($? == 1))
}

review_finding_parts() {
	local index count=0
	for index in "${REVIEW_CHOSEN[@]}"; do
		guard_finding "$index"
		printf '\n::finding\n%s\n' "${FINDING[id]}"
		if ((count++ < REVIEW_DIFF_LIMIT)); then review_finding_diff; else echo "No diff after the first $REVIEW_DIFF_LIMIT: name this file to see it."; fi
	done
}

# review_repository_parts REPOSITORIES_ARRAY [TREE ROOT]...: with pairs, it compares with that copy of each root, and
# not with what the user has accepted.
review_repository_parts() {
	local repositories_name=$1 mounts earlier=() copies=() accepted=$BOX_DATA/guard/commits
	review_accepted_commits >/dev/null
	shift
	while (($#)); do
		earlier+=(--read "$1" "$2") copies+=(--read "$1" "/aibox/then$2")
		shift 2
	done
	if ((${#earlier[@]})); then
		accepted=$REVIEW_WORK/accepted
		review_tips "$repositories_name" "${earlier[@]}" >"$accepted"
	fi
	review_mount_options mounts
	review_git "$repositories_name" "$accepted" "${mounts[@]}" "${copies[@]}" -- review
}

review_jq() {
	jq -L "$AIBOX_ROOT/lib/guard" "${@:2}" "include \"review\"; $1"
}

# review_document WORK_FOLDER [SNAPSHOT]: from the files "parts" and "findings" there.
review_document() {
	# shellcheck disable=SC2016 # For jq.
	helper guard visible <"$1/parts" |
		review_jq 'document($findings[0]; $box; $since)' --raw-input --slurp --compact-output \
			--slurpfile findings "$1/findings" --arg box "$BOX" --arg since "${2-}"
}

# review_page FILE: the text is safe to print, so the pager may pass our colours through.
review_page() {
	local pager=''
	if [[ -t 1 ]]; then
		caller_load_user_env
		pager=${USER_ENV[PAGER]-less}
	fi
	if [[ -z $pager ]] || { [[ $pager == less ]] && ! caller_find_program _ less; }; then
		cat -- "$1"
		return
	fi
	as_caller /usr/bin/env "LESS=${USER_ENV[LESS]--FX} -R" /bin/sh -c "$pager" <"$1" || warn "the pager '$pager' failed"
}

# Waits a moment for the watcher to report the same count, so that the next `aibox status` agrees with this command.
review_await_watcher() {
	process_alive guard || return 0
	wait_until 2 review_watcher_agrees || true
}

review_watcher_agrees() {
	local expected=$GUARD_COUNT
	(guard_read live 1 && ((GUARD_COUNT == expected)))
}

review_accept_chosen() {
	local ids paths
	ids=$(review_chosen id) paths=$(review_chosen shown)
	[[ -n $ids ]] || return 0
	guard_helper accept <<<"$ids" || guard_fail
	guard_read scan || guard_fail
	printf 'Accepted %s\n' "${paths//$'\n'/$'\n'Accepted }" >&2
	review_await_watcher
}

review_restore_finding() {
	local saved message done=Restored
	case ${FINDING[kind]} in
	unreadable) message='it is a folder that the guard cannot check; look into it, then accept it' ;;
	git-packed-refs) message='that would move every branch; use git replace -d, then accept it' ;;
	*)
		mkdir -p -- "$BOX_DATA/guard/saved" || die "cannot make $BOX_DATA/guard/saved" "$FULL_DISK_ADVICE"
		printf -v saved '%s/guard/saved/%(%Y%m%d-%H%M%S)T-%s' "$BOX_DATA" -1 "${FINDING[id]:0:12}"
		if message=$(guard_helper restore "${FINDING[path]}" "$saved" 2>&1); then
			if [[ ${FINDING[change]} == added ]]; then done=Removed; fi
			if [[ -f $saved ]]; then note "$done ${FINDING[shown]}" "what was there is kept as $saved"; else note "$done ${FINDING[shown]}"; fi
			return 0
		fi
		;;
	esac
	say "${RED}aibox:$PLAIN " "cannot restore ${FINDING[shown]}: ${message#aibox-guard: }"
	return 1
}

# Links are restored first. Where a link has replaced a folder, the other files would otherwise be written through it.
review_restore_chosen() {
	local index links=() files=() status=0
	for index in "${REVIEW_CHOSEN[@]}"; do
		guard_finding "$index"
		if [[ ${FINDING[after_mode]} == 12* ]]; then links+=("$index"); else files+=("$index"); fi
	done
	for index in "${links[@]}" "${files[@]}"; do
		guard_finding "$index"
		review_restore_finding || status=1
	done
	guard_scan
	review_await_watcher
	return "$status"
}
