# Runs inside `confined`, on repositories that a hostile guest wrote.
#
# Git is never started in such a repository. It gets a git folder of our own, which borrows the objects
# and refs and has our config and attributes. So no hook, filter, diff driver or fsmonitor has a name
# to be run by, and neither a replaced object nor an index flag hides a change.
#
# The output is a series of parts, each opened by a line that starts with "::". Git starts no line of
# a patch so, and all other text from the guest is indented. lib/guard/review.jq reads it.

set -uo pipefail
shopt -s nullglob

REVIEW_SECONDS=300
QUICK_SECONDS=10
COMMIT_LIMIT=100
PART_BYTES=$((4 * 1024 * 1024))
LIST_LIMIT=50
VERSION_LIMIT=20
PATCH_OPTIONS=(--stat=110 --patch --no-ext-diff --no-textconv --no-color --ignore-submodules=dirty --find-renames)

WORK=/tmp/.aibox-review
export GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_ALLOW_PROTOCOL=none GIT_LITERAL_PATHSPECS=1

# part NAME [TEXT]
part() {
	printf '\n::%s\n' "$1"
	(($# == 1)) || printf '    %s\n' "${2//$'\n'/$'\n'    }"
}

# Passes on at most PART_BYTES, and says so if there was more.
limited() {
	head -c "$((PART_BYTES + 1))" >"$WORK/part"
	cat "$WORK/part"
	(($(stat -c %s "$WORK/part") <= PART_BYTES)) || part problem "$1 cut short at $((PART_BYTES / 1024 / 1024)) MiB"
}

# follow_pointer VARIABLE FILE PREFIX: the folder that a .git or commondir file names.
follow_pointer() {
	local target=''
	IFS= read -r -n 4096 target <"$2"
	target=${target#"$3"}
	target=${target%$'\r'}
	[[ $target == /* ]] || target=${2%/*}/$target
	printf -v "$1" '%s' "$target"
}

# Sets OWN and COMMON, the repository's git folders, which differ in a linked worktree.
find_git_folders() {
	OWN=$PWD/.git
	if [[ -f $OWN ]]; then follow_pointer OWN "$OWN" 'gitdir: '; fi
	COMMON=$OWN
	if [[ -f $OWN/commondir ]]; then follow_pointer COMMON "$OWN/commondir" ''; fi
	[[ -f $OWN/HEAD && -d $COMMON/objects && -d $COMMON/refs ]]
}

# extension NAME VALUE: prints our config's line for it, if the repository has that setting.
extension() {
	if [[ $EXTENSIONS == *"extensions.$1 $2"* ]]; then printf '%s = %s\n' "$1" "$2"; fi
}

# make_git_folder FOLDER: an empty repository of the same format.
make_git_folder() {
	mkdir -p "$1"/{objects/info,info}
	{
		printf '%s\n' '[core]' 'repositoryformatversion = 1' 'quotepath = false' 'commitgraph = false' \
			'multipackindex = false' 'bigfilethreshold = 16m' '[extensions]'
		extension objectformat sha256
	} >"$1/config"
	echo '* !diff !filter !ident !working-tree-encoding' >"$1/info/attributes"
}

borrow_repository() {
	local file links=("$COMMON/refs")
	EXTENSIONS=''
	if [[ -f $COMMON/config ]]; then EXTENSIONS=$(git -C / config --file "$COMMON/config" --get-regexp '^extensions\.' 2>/dev/null); fi
	make_git_folder "$WORK/git"
	extension refstorage reftable >>"$WORK/git/config"
	for file in "$COMMON"/{packed-refs,shallow,reftable} "$OWN"/sharedindex.*; do
		if [[ -f $file || -d $file ]]; then links+=("$file"); fi
	done
	ln -s -t "$WORK/git" -- "${links[@]}"
	ln -s -- "$COMMON/objects" "$WORK/objects"
	echo "$WORK/objects" >"$WORK/git/objects/info/alternates"
	head -c 4096 -- "$OWN/HEAD" >"$WORK/git/HEAD"
	export GIT_DIR=$WORK/git GIT_WORK_TREE=$PWD
}

print_tips() {
	git rev-parse --all
	git rev-parse --quiet --verify HEAD
}

# The accepted commits and tags that this repository has.
accepted_here() {
	if [[ -f /aibox/accepted ]]; then
		git cat-file --batch-check='%(objectname) %(objecttype)' </aibox/accepted |
			sed -nE 's/ (commit|tag)$//p'
	fi
}

print_commits() {
	local revisions=(--all) hidden=() count seen
	# Linked worktrees share their branches, and the first of them shows those.
	seen=/tmp/.aibox-seen-$(stat -Lc %d-%i -- "$COMMON/objects")
	if [[ -e $seen ]]; then revisions=(HEAD) hidden=(--branches); fi
	: >"$seen"
	accepted_here | sed 's/^/^/' >"$WORK/accepted"
	if [[ ! -s $WORK/accepted && -n $(git rev-parse --remotes) ]]; then
		hidden+=(--remotes)
		part note 'new to aibox: commits on its remote-tracking branches are left out, and the box can move those'
	fi
	if [[ -f $COMMON/shallow ]]; then part note 'a shallow repository: its history may be incomplete'; fi
	revisions=(--ignore-missing --stdin "${revisions[@]}" --not "${hidden[@]}" --)
	count=$(git rev-list --count "${revisions[@]}" <"$WORK/accepted") || return
	((count > 0)) || return 0
	((count <= COMMIT_LIMIT)) || part problem "$count new commits, of which the newest $COMMIT_LIMIT are shown"
	part checked_out "$(git rev-list --max-count="$COMMIT_LIMIT" --topo-order --ignore-missing --stdin HEAD -- <"$WORK/accepted")"
	git log --max-count="$COMMIT_LIMIT" --topo-order --diff-merges=first-parent "${PATCH_OPTIONS[@]}" \
		--format='%n::commit%n%H%n::ref%n    %S%n::author%n    %an <%ae>%n::date%n    %aI%n::message%n%w(0,4,4)%B%w(0,0,0)%n::patch' \
		"${revisions[@]}" <"$WORK/accepted" | limited 'the commits are'
}

# ls-files on the repository's own index, which only names files here.
list_index() {
	if [[ -f $OWN/index ]]; then GIT_INDEX_FILE=$OWN/index git ls-files "$@"; fi
}

# Our index gets the entries without their flags and times, so git has to read every file.
copy_index() {
	list_index --stage -z | sed -zE 's/^([0-7]+ [0-9a-f]+) [1-3]\t/\1 0\t/' | git update-index -z --index-info
}

# print_list NAME: a part made of the lines on stdin.
print_list() {
	part "$1"
	sed -n "1,$LIST_LIMIT s/^/    /p; $((LIST_LIMIT + 1)) s/.*/    and more/p"
}

# The tree of the files in a snapshot's copy of this repository. From here on git has only the
# snapshot's objects, which the guest could not overwrite since.
tree_at_snapshot() {
	mkdir -p "$WORK/empty"
	local objects=/aibox/then$COMMON/objects
	[[ -d $objects ]] || objects=$WORK/empty
	ln -sfn -- "$objects" "$WORK/objects"
	local then=/aibox/then$PWD
	[[ -d $then ]] || then=$WORK/empty
	cp "$GIT_DIR/index" "$WORK/index-then" 2>/dev/null
	(
		export GIT_INDEX_FILE=$WORK/index-then GIT_WORK_TREE=$then
		cd "$then" || exit
		{ git ls-files -z && git ls-files -z --others --exclude-standard; } | grep -zv '/$' |
			git update-index -z --add --remove --replace --stdin && git write-tree --missing-ok
		git ls-files -z >"$WORK/paths-then"
	)
}

# Reads paths. An entry is all that git needs to compare a file, whatever object it names.
add_to_index() {
	local object
	object=$(git hash-object -w --stdin </dev/null)
	sed -z "s/^/100644 $object\t/" | git update-index -z --index-info
}

print_changes() {
	local head base name=unstaged
	copy_index
	head=$(git rev-parse --quiet --verify 'HEAD^{tree}') || head=$(git mktree </dev/null)
	base=$(git write-tree --missing-ok) || return
	part staged
	git diff "${PATCH_OPTIONS[@]}" "$head" "$base" -- | limited 'the staged changes are'
	git ls-files -z --others --exclude-standard >"$WORK/untracked"
	if [[ -d /aibox/then ]]; then
		name=since_snapshot
		base=$(tree_at_snapshot) || return
		git ls-files -z | sort -z | comm -z -13 - <(sort -z "$WORK/paths-then") >>"$WORK/untracked"
	else
		git update-index -q --ignore-submodules --refresh >/dev/null
	fi
	grep -zv '/$' "$WORK/untracked" | add_to_index
	part "$name"
	git diff "${PATCH_OPTIONS[@]}" "$base" -- | limited 'the changes to the files are'
	list_index -v | sed -n 's/^[a-zS] //p' | print_list flagged
	git ls-files --others --ignored --exclude-standard --directory | print_list ignored
}

action_review() {
	if ! find_git_folders; then
		part problem "git's folder for it, $COMMON, is damaged or outside the box's mounts"
		[[ -e $COMMON ]] || part note "if that folder is yours, mount it: aibox config add mounts $(printf %q "${COMMON%/.git/*}")"
		return
	fi
	borrow_repository
	{
		part branch "$(git symbolic-ref --quiet --short HEAD)"
		part tips "$(print_tips)"
		print_commits
		print_changes
	} 2>"$WORK/errors"
	# Line ends are converted as the repository asks, which git remarks on.
	grep -av 'will be replaced by' "$WORK/errors" | sort -u | head -n 5 | cut -c 1-300 >"$WORK/problems"
	if [[ -s $WORK/problems ]]; then part problem "$(<"$WORK/problems")"; fi
}

action_commits() {
	if ! find_git_folders; then
		part problem "git's folder for it, $COMMON, is damaged or is not covered"
		return
	fi
	borrow_repository
	part branch "$(git symbolic-ref --quiet --short HEAD)"
	print_commits 2>"$WORK/errors" || part problem "git could not read all of its commits: $(head -c 300 "$WORK/errors")"
}

# The diff between the folders a and b here. Git's folder is ours, so that no attribute hides a file.
diff_sides() {
	EXTENSIONS=''
	make_git_folder "$WORK/git"
	mkdir "$WORK/git/refs"
	echo 'ref: refs/heads/none' >"$WORK/git/HEAD"
	part files
	GIT_DIR=$WORK/git timeout "$REVIEW_SECONDS" git diff --no-index --no-prefix --patch --no-ext-diff --no-textconv --no-color \
		--find-renames -- a b 2>"$WORK/errors" | limited 'the changes to the files are'
	((PIPESTATUS[0] != 124)) || part problem "git did not finish within $REVIEW_SECONDS s"
	if [[ -s $WORK/errors ]]; then part problem "$(head -c 300 "$WORK/errors")"; fi
}

action_tips() {
	find_git_folders && borrow_repository && print_tips
}

# Git trusts an object's name, and the guest can overwrite objects. Unpacking names each by its content.
verified_digest() {
	local commit=$1 path=$2 folder=$2 names=("$1" "$1^{commit}" "$1^{tree}" "$1:$2")
	while [[ $folder == */* ]]; do
		folder=${folder%/*}
		names+=("$commit:$folder")
	done
	git rev-parse "${names[@]}" | git pack-objects --quiet --stdout | GIT_DIR=$WORK/verified git unpack-objects -q &&
		GIT_DIR=$WORK/verified git cat-file blob "$commit:$path" >"$WORK/blob" && sha256sum <"$WORK/blob"
}

# action_versions NAME: the SHA-256 of each version of that file, in this folder, in an accepted commit.
action_versions() {
	local path=$1 commit
	until [[ -e .git ]]; do
		if [[ $PWD == / ]]; then return; fi
		path=${PWD##*/}/$path
		cd ..
	done
	[[ $path != *$'\n'* ]] && find_git_folders && borrow_repository || return
	make_git_folder "$WORK/verified"
	mkdir "$WORK/verified/refs"
	echo 'ref: refs/heads/none' >"$WORK/verified/HEAD"
	accepted_here >"$WORK/accepted"
	while read -r commit; do printf '%s:%s\n' "$commit" "$path"; done <"$WORK/accepted" |
		git cat-file --batch-check='%(objecttype) %(objectname)' >"$WORK/objects-there"
	paste -d ' ' "$WORK/accepted" "$WORK/objects-there" | grep -E '^[0-9a-f]+ blob ' | sort -u -k 3,3 | head -n "$VERSION_LIMIT" |
		while read -r commit _; do verified_digest "$commit" "$path"; done
}

# each ACTION [ARGUMENT...]: reads PATH\0SHOWN\0 pairs. A pipe in place of a file would hold git for ever.
each() {
	local path shown seconds=$QUICK_SECONDS status shows=false
	if [[ $1 == @(review|commits) ]]; then seconds=$REVIEW_SECONDS shows=true; fi
	while IFS= read -rd '' path && IFS= read -rd '' shown; do
		rm -rf "$WORK" && mkdir "$WORK" || exit
		if $shows; then part repository "$shown"; fi
		timeout "$seconds" bash "$0" one "$path" "$@" </dev/null 2>/dev/null
		status=$?
		if $shows && ((status == 124)); then part problem "git did not finish within $seconds s"; fi
	done
	return 0
}

# one PATH ACTION [ARGUMENT...]
one() {
	cd -P -- "$1" || {
		part problem 'its folder cannot be opened'
		return
	}
	"action_$2" "${@:3}"
}

"$@"
