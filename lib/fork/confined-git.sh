# Runs inside `confined`: every use of git for a fork. The user's repository may lie in a share, and a result comes
# from a guest, so both are hostile. A failure's reason goes to stderr. The host reads two statuses by themselves: 3 is
# a result that builds on a commit that its fork was not given, and 4 a branch that has commits of the user's.
#
# GIVEN has a numbered folder for the repository, 0, and for each submodule, parents first:
#
#   about    its path, which ends in "/" or is empty, and its commit, each ended by NUL
#   pack/    its objects         shallow   where its history stops
#   tags     "ID REF" lines      lfs/      its files of Git LFS, by their sums
#
# With the uncommitted work, it also has changed.tar, and "deleted" with a NUL after each path.

set -euo pipefail

GIVEN=/.fork/given
BASE=/.fork/base
OUT=/.fork/out
NAME_LIST_BYTES=$((16 * 1024 * 1024))
REPOSITORY_LIMIT=1000
SUBJECT_LIMIT=1000

# The git folder of the repository, or of the submodule that is being packed.
PROJECT_GIT=.git
GIVEN_COUNT=0

export GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_ALLOW_PROTOCOL=none GIT_OPTIONAL_LOCKS=0

refuse() {
	printf '%s\n' "$@" >&2
	exit 1
}

with_umask() {
	umask "$1"
	"${@:2}"
}

project_git() {
	git "--git-dir=$PROJECT_GIT" -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.excludesFile=/.fork/ignore "$@"
}

require_repository() {
	local said
	said=$(project_git rev-parse --git-dir 2>&1) ||
		refuse "git cannot read it: ${said#fatal: }" 'a repository in a share must have its git folder in that share too'
}

common_folder() {
	realpath "$(project_git rev-parse --git-common-dir)"
}

has_commit() {
	project_git cat-file -e "$1^{commit}" 2>/dev/null
}

# object_format ID
object_format() {
	if ((${#1} == 40)); then echo sha1; else echo sha256; fi
}

# resolve REF: prints its commit, and the full name of its branch if it has one.
resolve() {
	local commit
	require_repository
	if ! commit=$(project_git rev-parse --quiet --verify --end-of-options "$1^{commit}" 2>/dev/null) || [[ $commit == ^* ]]; then
		if [[ -z $(project_git for-each-ref --count=1) && $1 == HEAD ]]; then
			refuse 'it has no commit yet' 'make one: git commit --allow-empty -m Start'
		fi
		refuse "'$1' is not a commit in it" 'see the branches: git branch'
	fi
	echo "$commit $(project_git rev-parse --quiet --verify --symbolic-full-name --end-of-options "$1" 2>/dev/null)"
}

# branch_tip BRANCH: prints its commit, or nothing.
branch_tip() {
	require_repository
	project_git rev-parse --quiet --verify "refs/heads/$1^{commit}" || true
}

# require_free_name BRANCH: git keeps a branch as a file, so it cannot also be the folder of another.
require_free_name() {
	local other
	other=$(project_git for-each-ref --count=1 '--format=%(refname:lstrip=2)' "refs/heads/$1")
	if project_git show-ref -q --verify "refs/heads/${1%/*}"; then other=${1%/*}; fi
	[[ -z $other ]] || refuse "it has a branch $other already, and the workspace's work would need the name $1" \
		"choose another name, or rename that branch: git branch -m $other NAME"
}

# keeps_commit COMMIT: whether some ref has it.
keeps_commit() {
	[[ -n $(project_git for-each-ref --count=1 --contains "$1") ]]
}

# locate BRANCH COMMIT...: for each such pair, a line that says what has the commit: "branch", "elsewhere" or "gone".
locate() {
	local tips
	require_repository
	tips=$(project_git for-each-ref '--format=%(refname) %(objectname)' refs/heads/aibox)
	while (($# > 1)); do
		if [[ $tips == *"refs/heads/$1 $2"* ]] || project_git merge-base --is-ancestor "$2" "refs/heads/$1" 2>/dev/null; then
			echo branch
		elif keeps_commit "$2" 2>/dev/null; then
			echo elsewhere
		else
			echo gone
		fi
		shift 2
	done
}

# The repository's own settings that say who commits and how lines end, and its remotes.
own_settings() {
	project_git config --local --no-includes --get-regexp '^(user\.(name|email)|core\.(autocrlf|eol|safecrlf)|remote\..*\.url)$' || (($? == 1))
}

uncommitted() {
	project_git -c core.quotePath=false status --porcelain --untracked-files=normal --ignore-submodules=dirty
}

# write_pack FOLDER: the objects that stdin lists, as an indexed pack in FOLDER/pack.
write_pack() {
	ln -sfn "$(common_folder)/objects" /tmp/objects
	mkdir -p "$1/pack"
	# git writes a pack in its own folder of objects, so ours stands in for that.
	GIT_OBJECT_DIRECTORY=$1 GIT_ALTERNATE_OBJECT_DIRECTORIES=/tmp/objects project_git pack-objects -q --delta-base-offset "$1/pack/pack" >/dev/null
}

refuse_missing() {
	refuse "some objects of commit $1 are missing from it" 'in a partial clone, check that commit out once, and git fetches them'
}

# print_pointers GIT_COMMAND...: "SUM SIZE" for each pointer of Git LFS among the objects that stdin names.
print_pointers() {
	"$@" cat-file '--batch-check=%(objectname) %(objecttype) %(objectsize)' | sed -nE 's/ blob (1[2-9][0-9]|[2-9][0-9]{2})$//p' |
		"$@" cat-file --batch | sed -nE '/^oid sha256:[0-9a-f]{64}$/{N;s/^oid sha256:(.*)\nsize ([0-9]{1,15})$/\1 \2/p}' | sort -u
}

# give_large_files FOLDER COMMIT...: a file is taken only if it has its pointer's sum. A guest could have made it a
# symlink to a hidden file.
give_large_files() {
	local tip sum store missing=0
	grep -zE '[/[:blank:]]\.gitattributes$' "$1/tree" | cut -zf 1 | cut -zd ' ' -f 3 | tr '\0' '\n' | project_git cat-file --batch |
		grep -a filter=lfs >/dev/null || return 0
	store=$(common_folder)/lfs/objects
	mkdir "$1/lfs"
	while read -r sum _; do
		if [[ -f $store/${sum:0:2}/${sum:2:2}/$sum ]] && cp "$store/${sum:0:2}/${sum:2:2}/$sum" "$1/lfs/" &&
			[[ $(sha256sum <"$1/lfs/$sum") == "$sum "* ]]; then continue; fi
		rm -f "$1/lfs/$sum"
		missing=$((missing + 1))
	done < <(for tip in "${@:2}"; do project_git ls-tree -r --full-tree "$tip"; done | cut -f 1 | cut -d ' ' -f 3 | print_pointers project_git)
	((missing == 0)) || echo "no large files $missing"
}

# find_submodule PREFIX PARENT_COMMIT PATH COMMIT: prints a git folder that has that commit.
find_submodule() {
	local entry name='' folder
	while IFS= read -rd '' entry; do
		if [[ ${entry#*$'\n'} == "$3" ]]; then name=${entry%%$'\n'*} name=${name#submodule.} name=${name%.path}; fi
	done < <(project_git config -z --blob "$2:.gitmodules" --get-regexp '^submodule\..*\.path$' 2>/dev/null)
	if [[ /$name/ == */../* ]]; then name=; fi
	for folder in "$1$3/.git" ${name:+"$(project_git rev-parse --absolute-git-dir)/modules/$name" "$(common_folder)/modules/$name"}; do
		if PROJECT_GIT=$folder has_commit "$4"; then printf '%s' "$folder" && return 0; fi
	done
	return 1
}

# pack_history FOLDER COMMIT [KNOWN [OTHERS]]. A partial clone passes on the history that it has.
pack_history() {
	local shallow others
	read -ra others <<<"${4-}"
	shallow=$(common_folder)/shallow
	# Only the names of commits pass, since a guest could have made that file a symlink to a hidden one.
	if [[ -f $shallow ]]; then project_git cat-file '--batch-check=%(objectname) %(objecttype)' <"$shallow" | sed -nE 's/^([0-9a-f]+) commit$/\1/p' >"$1/shallow"; fi
	project_git for-each-ref --merged "$2" '--format=%(objectname) %(refname)' refs/tags >"$1/tags"
	project_git rev-list --objects --quiet --max-count=1 "$2" -- || return
	{
		cut -d ' ' -f 1 "$1/tags"
		printf '%s\n' "$2" "${others[@]}"
		if [[ -n ${3-} ]] && has_commit "$3"; then echo "^$3"; fi
	} | project_git rev-list --objects --missing=allow-promisor --stdin | write_pack "$1"
}

# give_repository PREFIX COMMIT HISTORY [KNOWN [OTHERS]]: PROJECT_GIT's, and then its submodules.
give_repository() {
	local folder=$GIVEN/$((GIVEN_COUNT++)) entry entries commit submodule
	((GIVEN_COUNT <= REPOSITORY_LIMIT)) || refuse "it has more than $REPOSITORY_LIMIT submodules"
	mkdir "$folder"
	printf '%s\0' "$1" "$2" >"$folder/about"
	if $3; then
		pack_history "$folder" "$2" "${@:4}" || refuse_missing "$2"
	else
		echo "$2" >"$folder/shallow"
		project_git rev-list --objects --max-count=1 "$2" -- | write_pack "$folder" || refuse_missing "$2"
	fi
	project_git ls-tree -rz --full-tree "$2" >"$folder/tree"
	read -ra entries <<<"${5-}"
	give_large_files "$folder" "$2" "${entries[@]}"
	mapfile -d '' entries < <(grep -z '^160000 ' "$folder/tree")
	rm "$folder/tree"
	for entry in "${entries[@]}"; do
		commit=${entry%%$'\t'*} commit=${commit##* } entry=${entry#*$'\t'}
		if submodule=$(find_submodule "$1" "$2" "$entry" "$commit"); then
			PROJECT_GIT=$submodule give_repository "$1$entry/" "$commit" "$3"
		else
			echo "no submodule $1${entry//$'\n'/?}"
		fi
	done
}

# give COMMIT HISTORY KNOWN OTHERS: prints a line for each thing that the clone will lack.
give() {
	require_repository
	give_repository '' "$@"
}

# Copies the paths on stdin, less any that a symlink leads to, or that lie in a git folder or outside. git lists no such
# path of its own, but a guest may have written the index.
keep_plain_paths() {
	local path top
	top=$(pwd -P)
	while IFS= read -rd '' path; do
		[[ /$path/ != */@(..|.|.git)/* && $path != /* ]] || continue
		if [[ $path == */* ]] && ! { cd -P "$top/${path%/*}" && [[ $PWD == "$top/${path%/*}" ]]; } 2>/dev/null; then continue; fi
		printf '%s\0' "$path"
	done
}

# Puts in /tmp/git those of the repository's own settings that decide what counts as changed.
copy_plain_settings() {
	local key value
	for key in core.{fileMode,symlinks,autocrlf,eol,ignoreCase}; do
		if value=$(project_git config --local "$key"); then git config --file /tmp/git/config "$key" "$value"; fi
	done
	value=$(project_git config --local core.excludesFile) || return 0
	[[ $value != [/~]* ]] || refuse "its own settings name a list of files to ignore, $value, which is not read for --dirty" \
		'put those patterns in .git/info/exclude, then: git config --unset core.excludesFile'
	[[ ! -f $value ]] || { mkdir -p /tmp/git/info && { echo && cat "./$value"; } >>/tmp/git/info/exclude; }
}

# split_filtered <PATHS: a filter such as git-crypt's is not run, so its files would be committed as they are, in plain
# text. Those go to /tmp/filtered, and the others to stdout.
split_filtered() {
	local path filter
	project_git --work-tree=. check-attr -z --stdin filter |
		while IFS= read -rd '' path && read -rd '' _ && read -rd '' filter; do
			if [[ $filter == @(unspecified|unset|lfs) ]]; then printf '%s\0' "$path"; else printf '%s\0' "$path" >&3; fi
		done 3>/tmp/filtered
}

# give_uncommitted COMMIT: prints what stays behind. git gets a folder of ours with a copy of the index, since a filter in
# the repository's own settings would run, and could put any file among those given.
give_uncommitted() {
	local common
	common=$(common_folder)
	project_git rev-parse --git-path index >/tmp/index-path
	git init -q --bare --template= "--object-format=$(object_format "$1")" /tmp/git
	echo "$common/objects" >/tmp/git/objects/info/alternates
	[[ ! -f $(</tmp/index-path) ]] || cp -p "$(</tmp/index-path)" "$(project_git rev-parse --absolute-git-dir)"/sharedindex.* /tmp/git/ 2>/dev/null || true
	[[ ! -f $common/info/exclude ]] || install -D "$common/info/exclude" /tmp/git/info/exclude
	copy_plain_settings
	local PROJECT_GIT=/tmp/git list=(--work-tree=. diff -z --name-only --no-renames --ignore-submodules=all "$1")
	project_git "${list[@]}" --diff-filter=D -- >"$GIVEN/deleted"
	{ project_git "${list[@]}" --diff-filter=d -- && project_git --work-tree=. ls-files -z --others --exclude-standard; } >/tmp/changed
	{ grep -zv '/$' /tmp/changed || true; } | /.fork/filter shown /.fork/hidden | keep_plain_paths | split_filtered |
		tar -c -f "$GIVEN/changed.tar" --no-recursion --hard-dereference --null --verbatim-files-from -T -
	{
		/.fork/filter hidden /.fork/hidden </tmp/changed | sed -z 's/$/ (hidden)/'
		sed -z 's/$/ (it has a git filter)/' /tmp/filtered
		sed -zn 's/\/$/ (a repository of its own)/p' /tmp/changed
		project_git --work-tree=. diff -z --raw --no-renames --ignore-submodules=dirty "$1" -- | sed -znE '1~2{/^:([0-7]{6} )?160000 /{n;s/$/ (a submodule)/p}}'
	} | tr '\n\0' '?\n'
}

# export_bases GIVEN_COMMIT COMMIT...: the objects of each, without its history, in BASE. The newest comes first in
# BASE/commits.
export_bases() {
	local commit newest
	require_repository
	has_commit "$1" || refuse "it no longer has commit $1, which the work builds on" 'bring that commit back, or for a workspace: aibox workspace sync'
	for commit in "${@:2}"; do
		project_git merge-base --is-ancestor "$commit" "$1" 2>/dev/null || { echo 'it needs a commit that it was not given' >&2 && exit 3; }
	done
	project_git rev-list --objects --no-walk "${@:2}" -- | write_pack "$BASE" || refuse_missing "$2"
	newest=$(project_git merge-base --independent "${@:2}")
	printf '%s\n' "${newest%%$'\n'*}" "${@:2}" | cat -n | sort -uk 2 | sort -n | cut -f 2 >"$BASE/commits"
}

header_line() {
	IFS= read -r -n 4096 LINE || refuse 'it is not a whole git bundle'
}

# read_header BRANCH: sets TIP, and leaves stdin at the pack.
read_header() {
	local count=0 needed
	header_line
	[[ $LINE == '# v'[23]' git bundle' ]] || refuse 'it is not a git bundle'
	header_line
	if [[ $LINE == "@object-format=$(object_format "${BASES[0]}")" ]]; then header_line; fi
	[[ $LINE == -* ]] || refuse 'it does not start from a commit that it was given'
	while [[ $LINE == -* ]]; do
		needed=${LINE#-}
		[[ " ${BASES[*]} " == *" ${needed%% *} "* && $((++count)) -le ${#BASES[@]} ]] || refuse 'it needs a commit that it was not given'
		header_line
	done
	[[ $LINE =~ ^([0-9a-f]{${#BASES[0]}})\ (.*) && ${BASH_REMATCH[2]} == "refs/heads/$1" ]] || refuse "it holds a ref other than $1"
	TIP=${BASH_REMATCH[1]}
	header_line
	[[ -z $LINE ]] || refuse "it holds a ref other than $1"
}

enter_result() {
	mapfile -t BASES <"$BASE/commits"
	export GIT_DIR=$OUT/git GIT_ALLOC_LIMIT=1g
}

# write_list FILE COMMAND...: its output, which must stay under the limit.
write_list() {
	if ! "${@:2}" | head -c "$NAME_LIST_BYTES" >"$OUT/$1" || (($(stat -c %s "$OUT/$1") == NAME_LIST_BYTES)); then
		refuse 'its list of changed files is longer than 16 MiB'
	fi
}

# Of every commit, since a bisect or a rebase checks out each. A merge counts for what neither of its sides had.
print_changes() {
	git log -c --root --raw --no-renames --format= -z "$TIP" "${BASES[@]/#/^}" && git diff-tree -r --raw -z "${BASES[0]}" "$TIP"
}

# check BRANCH <BUNDLE: unpacks it beside nothing but the commits in BASE. Writes in OUT a new bundle of what the branch
# needs, its changes, their sizes, and its new pointers of Git LFS. Prints "TIP BASE COMMITS".
check() {
	enter_result
	git init -q --bare --template= "--object-format=$(object_format "${BASES[0]}")"
	echo "$BASE" >"$GIT_DIR/objects/info/alternates"
	cp "$BASE/commits" "$GIT_DIR/shallow"
	read_header "$1"
	git index-pack --stdin --strict --fix-thin >/dev/null || refuse 'it holds a corrupt or malformed object'
	[[ $(git cat-file -t "$TIP" 2>/dev/null) == commit ]] || refuse 'its branch is not a commit that it holds'
	if [[ " ${BASES[*]} " == *" $TIP "* ]] || ! git merge-base --is-ancestor "${BASES[0]}" "$TIP"; then
		refuse 'its branch does not build on the commit that it was given'
	fi
	git update-ref "refs/heads/$1" "$TIP"
	git bundle create -q "$OUT/bundle" "${BASES[@]/#/^}" "refs/heads/$1" || refuse 'it lacks some of its objects'
	write_list changes print_changes
	write_list sizes git diff-tree -r --numstat -z "${BASES[0]}" "$TIP"
	git rev-list --objects --no-object-names "$TIP" "${BASES[@]/#/^}" | print_pointers git >"$OUT/pointers"
	echo "$TIP ${BASES[0]} $(git rev-list --count "$TIP" "${BASES[@]/#/^}")"
}

# describe BRANCH PATCH_BYTES: after check. The repository has no attributes, so a result cannot have its text shown as binary.
# A file of over 1 MiB is passed over as binary all the same, so that it does not push the others past the limit.
describe() {
	enter_result
	git log "--max-count=$SUBJECT_LIMIT" '--format=%H %<(200,trunc)%s' "refs/heads/$1" "${BASES[@]/#/^}" >"$OUT/subjects"
	{ git -c core.bigFileThreshold=1m diff-tree -r --patch "${BASES[0]}" "refs/heads/$1" || (($? == 141)); } | head -c "$2" >"$OUT/patch"
}

# is_ancestor COMMIT OTHER: among the repository's commits and the result's, with no change to the repository.
is_ancestor() {
	GIT_ALTERNATE_OBJECT_DIRECTORIES=$OUT/git/objects project_git merge-base --is-ancestor "$1" "$2" 2>/dev/null
}

# require_true_base GIVEN_COMMIT TIP BASE: after check. A result could pass some of the user's commits off as its own, and
# undo them: a diff against the older base that it names would not show that.
require_true_base() {
	[[ $(GIT_ALTERNATE_OBJECT_DIRECTORIES=$OUT/git/objects project_git merge-base --all "$1" "$2") == "$3" ]] ||
		refuse 'it does not build on one newest commit of yours; have it merge host/base'
}

# require_movable BRANCH NOW TIP EARLIER_TIP...: a branch is moved only if an earlier fetch made it, and only if that
# loses no commit of the user's. Prints a line if it loses some of the fork's own.
require_movable() {
	local earlier is_ours=false common
	for earlier in "${@:4}"; do
		if is_ancestor "$earlier" "$2"; then is_ours=true && break; fi
	done
	# The user has rewritten the branch, and a sync has brought that into the result.
	if is_ancestor "$2" "$3" && ! is_ancestor "$2" "$(head -n 1 "$OUT/git/shallow")"; then is_ours=true; fi
	$is_ours || refuse "it has a branch $1 already, with other commits" "rename it: git branch -m $1 NAME"
	common=$(common_folder)
	if grep -qsxF -e "ref: refs/heads/$1" -e "refs/heads/$1" "$common"{,/worktrees/*}/{HEAD,rebase-{merge,apply}/head-name} ||
		project_git worktree list --porcelain | grep -xF "branch refs/heads/$1" >/dev/null; then
		refuse "the branch $1 is checked out, and aibox changes none of your files" 'leave it, then fetch again: git switch --detach'
	fi
	if is_ancestor "$2" "$3"; then return 0; fi
	[[ " ${*:4} " == *" $2 "* ]] || exit 4
	echo "commits that you had fetched were rewritten since; the branch was at ${2:0:12}"
}

import_large_files() {
	local sum folder store missing=0
	store=$(common_folder)/lfs/objects
	while read -r sum _; do
		folder=$store/${sum:0:2}/${sum:2:2}
		if [[ -f $folder/$sum ]]; then continue; fi
		[[ -f /.fork/lfs/$sum ]] || { missing=$((missing + 1)) && continue; }
		mkdir -p "$folder"
		cp --remove-destination --no-preserve=mode "/.fork/lfs/$sum" "$folder/$sum.partial"
		mv -T "$folder/$sum.partial" "$folder/$sum"
	done <"$OUT/pointers"
	((missing == 0)) || echo "it points to files of Git LFS that neither it nor your repository has ($missing)"
}

# import BRANCH TIP [EARLIER_TIP...]: from the bundle that check wrote. Prints what the user should be warned of.
import() {
	local ref=refs/heads/$1 now
	require_repository
	if project_git symbolic-ref -q "$ref" >/dev/null; then
		refuse "it has a branch $1 already, which stands for another" "delete it: git symbolic-ref -d $ref"
	fi
	if now=$(project_git rev-parse --quiet --verify "$ref"); then
		if [[ $now == "$2" ]] || { [[ " ${*:3} " != *" $now "* ]] && is_ancestor "$2" "$now"; }; then return 0; fi
		require_movable "$1" "$now" "${@:2}"
	fi
	import_large_files
	project_git bundle unbundle "$OUT/bundle" >/dev/null
	GIT_COMMITTER_NAME=aibox GIT_COMMITTER_EMAIL=aibox@aibox.invalid project_git update-ref --no-deref -m 'aibox: fetch' "$ref" "$2" "$now"
}

"$@"
