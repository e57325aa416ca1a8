# A commit on its way out of the user's repository, and a task's commits on their way in.
# git itself only ever runs in lib/task/confined-git.sh.

use base/confined base/folders share/safety guard/scan task/record

TASK_BUNDLE_BYTES=$((2 << 30))
TASK_GIT_SECONDS=900
TASK_LISTED_FILES=10

# The folders that git needs for the repository, and those that some box can write.
declare -ga TASK_FOLDERS=() TASK_SHARED_FOLDERS=()

# task_find_repository VARIABLE FOLDER
task_find_repository() {
	find_repository "$@" || die "$2 is not in a git repository, and a task starts from a commit" 'go to one, or make one: git init'
}

# task_add_folder PATH: lets the sandbox see it. If a box can write there, the sandbox gets that box's
# whole folder and the status is 1, since the host must neither resolve nor believe what is in it.
task_add_folder() {
	local root path form
	for form in --no-symlinks --physical; do
		path=$(realpath -m "$form" -- "$1") || return
		for root in "${TASK_SHARED_FOLDERS[@]}"; do
			path_within "$path" "$root" || continue
			TASK_FOLDERS+=("$root")
			return 1
		done
	done
	[[ -d $path ]] && TASK_FOLDERS+=("$path")
}

# task_follow_pointer VARIABLE FILE BASE: the folder that a .git or commondir file names, if it is the user's own.
task_follow_pointer() {
	local target
	IFS= read -r target <"$2" || true
	target=${target#gitdir: }
	[[ $target == /* ]] || target=$3/$target
	printf -v "$1" '%s' "$target"
	task_add_folder "$target"
}

# task_find_git_folder VARIABLE FOLDER: gives the repository's git folder, and adds each folder on the way to it. Fails if
# a box can write there.
task_find_git_folder() {
	local found=$2/.git
	task_add_folder "$2" || return
	if [[ -f $found ]]; then task_follow_pointer found "$found" "$2"; else task_add_folder "$found"; fi || return
	if [[ -f $found/commondir ]]; then task_follow_pointer found "$found/commondir" "$found" || return; fi
	printf -v "$1" '%s' "$found"
}

# task_open_repository FOLDER: sets TASK_FOLDERS to what git needs for it, as a linked worktree's git folder,
# and TASK_REFS_FOLDER to the one of them that holds its branches.
task_open_repository() {
	local git=$1/.git borrowed own=true
	TASK_REPOSITORY=$1 TASK_FOLDERS=()
	vet_load_other_boxes ''
	((${#OTHER_FOLDERS[@]} == 0)) || mapfile -d '' TASK_SHARED_FOLDERS < <(realpath -qze -- "${OTHER_FOLDERS[@]}")
	[[ -e $git ]] || die "the repository $1 is gone" 'put it back, and try again'
	task_find_git_folder git "$1" || own=false
	TASK_REFS_FOLDER=${TASK_FOLDERS[-1]}
	$own && [[ -f $git/objects/info/alternates ]] || return 0
	while IFS= read -r borrowed; do
		[[ $borrowed != /* ]] || task_add_folder "$borrowed" || true
	done <"$git/objects/info/alternates"
}

# task_sandbox [CONFINED OPTION...] -- ACTION ARGUMENT...: sets TASK_SAID to the output, or to the reason for failing.
task_sandbox() {
	local options=() status=0
	while [[ $1 != -- ]]; do options+=("$1") && shift; done
	TASK_SAID=$(confined "${options[@]}" --seconds "$TASK_GIT_SECONDS" --read "$AIBOX_ROOT/lib/task/confined-git.sh" /.task/script \
		-- bash /.task/script "${@:2}" 2>&1 | tr -d '\0' | tail -c 1000000) || status=$?
	((status != 124)) || TASK_SAID="git took more than $((TASK_GIT_SECONDS / 60)) minutes over it"
	return "$status"
}

# task_in_repository --read|--write [CONFINED OPTION...] -- ACTION ARGUMENT...
# The rest stays read-only even for --write: a link in a shared git folder could lead to a worktree that is not shared.
task_in_repository() {
	local folder folders=()
	for folder in "${TASK_FOLDERS[@]}"; do folders+=(--read "$folder" "$folder"); done
	if [[ $1 == --write ]]; then folders+=(--write "$TASK_REFS_FOLDER" "$TASK_REFS_FOLDER"); fi
	task_sandbox "${folders[@]}" --chdir "$TASK_REPOSITORY" "${@:2}" </dev/null
}

task_repository_fail() {
	local lines
	mapfile -t lines < <(tail -n 6 <<<"$TASK_SAID")
	die "cannot use the repository $TASK_REPOSITORY: ${lines[0]}" "${lines[@]:1}"
}

# task_resolve VARIABLE REF: its commit.
task_resolve() {
	task_in_repository --read -- resolve "$2" || task_repository_fail
	[[ $TASK_SAID =~ (^|$'\n')([0-9a-f]{64}|[0-9a-f]{40})($|$'\n') ]] || task_repository_fail
	printf -v "$1" '%s' "${BASH_REMATCH[2]}"
	if [[ $TASK_SAID == *$'\n'submodules* ]]; then warn 'this commit has submodules, and the task gets their folders empty'; fi
	if [[ $TASK_SAID == *$'\n'lfs* ]]; then warn 'this commit uses Git LFS, and the task gets the pointers, not the large files'; fi
}

# Prints what lib/home/git.guest.sh needs to give the task's clone the settings that the repository has on the host.
task_describe_clone() {
	task_in_repository --read -- own_settings || task_repository_fail
	printf '%s\n' "${TASK_REPOSITORY//$'\n'/?}" "/home/agent/task-$TASK_ID" "$TASK_SAID"
}

task_list_uncommitted() {
	local ignore options=() lines more=()
	ignore=$(git -C / config --global --includes --path core.excludesFile 2>/dev/null) || ignore=$USER_CONFIG_DIR/git/ignore
	if [[ -f $ignore ]]; then options=(--read "$ignore" /.task/ignore); fi
	if ! task_in_repository --read "${options[@]}" -- uncommitted; then
		warn 'the task will not see uncommitted files, and git could not list them:' "${TASK_SAID##*$'\n'}"
	elif [[ -n $TASK_SAID ]]; then
		mapfile -t lines <<<"$TASK_SAID"
		((${#lines[@]} <= TASK_LISTED_FILES)) || more=("and $((${#lines[@]} - TASK_LISTED_FILES)) more")
		note 'The task will not see these uncommitted changes:' "${lines[@]:0:TASK_LISTED_FILES}" "${more[@]}"
	fi
}

# task_export COMMIT: into .work/base.
task_export() {
	rm -rf -- "$TASK_WORK/base"
	mkdir -p -- "$TASK_WORK/base"
	task_in_repository --read --write "$TASK_WORK/base" /.task/base -- export_commit "$1" || task_repository_fail
}

task_print_base() {
	confined --read "$TASK_WORK/base" /base -- tar -c -C /base pack
}

# KIND\0PATH\0 for each risky file among the checked changes. A link is one, whatever its name.
task_print_risky() {
	local changes=$TASK_WORK/out/changes
	sed -zn '2~2p' "$changes" | sort -zu | guard_classify
	sed -zn '1~2{/^\n*:[0-7]* 120000 /{n;p}}' "$changes" | sort -zu | sed -z 's/^/link\x00/'
}

# task_check BUNDLE: needs task_load, task_export and config_load. Leaves a bundle of our own making in
# .work/out, sets TASK_TIP, and records the facts. On refusal the status is 1, and TASK_SAID is why.
task_check() {
	local out=$TASK_WORK/out
	TASK_SAID='it is not a plain file'
	[[ -f $1 && ! -L $1 ]] || return 1
	TASK_SAID="it is larger than $(human_size "$TASK_BUNDLE_BYTES")"
	(($(stat -c %s -- "$1") <= TASK_BUNDLE_BYTES)) || return 1
	{ rm -rf -- "$out" && mkdir -- "$out"; } || exit
	task_sandbox --read "$TASK_WORK/base" /.task/base --write "$out" /.task/out -- check "${TASK[base]}" "$TASK_BRANCH" <"$1" || return 1
	[[ ${TASK_SAID##*$'\n'} =~ ^([0-9a-f]+)\ ([0-9]+)\ ([0-9]+)$ && -f $out/bundle && -f $out/changes && ! -L $out/bundle && ! -L $out/changes ]] || return 1
	TASK_TIP=${BASH_REMATCH[1]}
	local counts=(--argjson commits "${BASH_REMATCH[2]}" --argjson files "${BASH_REMATCH[3]}")
	task_print_risky >"$TASK_WORK/risky" || die "cannot tell which of the task's files are risky"
	task_update '.host += {head: $head, commits: $commits, files: $files, risky: ($risky / ([0] | implode) |
		[range(0; length - 1; 2) as $at | {kind: .[$at], path: .[$at + 1]}] | unique_by(.path))}' \
		--arg head "$TASK_TIP" "${counts[@]}" --rawfile risky "$TASK_WORK/risky"
}

# The reason for a refusal: ours, then git's.
task_refusal() {
	printf '%s' "the result was refused: ${TASK_SAID##*$'\n'}"
	if [[ $TASK_SAID == *$'\n'* ]]; then printf ' (%.300s)' "${TASK_SAID%%$'\n'*}"; fi
}

# After task_check. The new files get the modes that the user's own git would give them.
task_import() (
	umask "$CALLER_UMASK"
	task_in_repository --write --read "$TASK_WORK/out" /.task/out -- import "$TASK_BRANCH" "$TASK_TIP" || task_repository_fail
)
