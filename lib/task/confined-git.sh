# Runs inside `confined`: every use of git for a task. The user's repository may lie in a share, and a
# result comes from a guest, so both are hostile. A failure's reason goes to stderr.

set -euo pipefail

BASE=/.task/base
OUT=/.task/out
NAME_LIST_BYTES=$((16 * 1024 * 1024))

export GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_ALLOW_PROTOCOL=none GIT_OPTIONAL_LOCKS=0

refuse() {
	printf '%s\n' "$@" >&2
	exit 1
}

project_git() {
	git --git-dir=.git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.excludesFile=/.task/ignore "$@"
}

require_repository() {
	local said
	said=$(project_git rev-parse --git-dir 2>&1) ||
		refuse "git cannot read it: ${said#fatal: }" 'a repository in a share must have its git folder in that share too'
}

# resolve REF: prints its commit, then a word for each thing that a clone of it will lack.
resolve() {
	local commit
	require_repository
	if ! commit=$(project_git rev-parse --quiet --verify --end-of-options "$1^{commit}" 2>/dev/null) || [[ $commit == ^* ]]; then
		if [[ -z $(project_git for-each-ref --count=1) && $1 == HEAD ]]; then
			refuse 'it has no commit yet' 'make one: git commit --allow-empty -m Start'
		fi
		refuse "'$1' is not a commit in it" 'see the branches: git branch'
	fi
	echo "$commit"
	if project_git ls-tree -r -d "$commit" | grep '^160000 ' >/dev/null; then echo submodules; fi
	if project_git grep -q -e filter=lfs "$commit" -- .gitattributes '*/.gitattributes' 2>/dev/null; then echo lfs; fi
}

# The repository's own settings that say who commits and how lines end, and its remotes.
own_settings() {
	project_git config --local --no-includes --get-regexp '^(user\.(name|email)|core\.(autocrlf|eol|safecrlf)|remote\..*\.url)$' || (($? == 1))
}

uncommitted() {
	project_git -c core.quotePath=false status --porcelain --untracked-files=normal --ignore-submodules=dirty
}

# export_commit COMMIT: its objects without its history, as an indexed pack in BASE.
export_commit() {
	require_repository
	ln -s "$(realpath "$(project_git rev-parse --git-path objects)")" /tmp/objects
	mkdir -p "$BASE/pack"
	# git writes a pack in its own folder of objects, so ours stands in for that.
	project_git rev-list --objects --max-count=1 "$1" -- |
		GIT_OBJECT_DIRECTORY=$BASE GIT_ALTERNATE_OBJECT_DIRECTORIES=/tmp/objects project_git pack-objects -q "$BASE/pack/pack" >/dev/null ||
		refuse "some objects of commit $1 are missing from it" 'in a partial clone, check that commit out once, and git fetches them'
}

header_line() {
	IFS= read -r -n 4096 LINE || refuse 'it is not a whole git bundle'
}

# read_header COMMIT BRANCH: sets TIP, and leaves stdin at the pack.
read_header() {
	header_line
	[[ $LINE == '# v'[23]' git bundle' ]] || refuse 'it is not a git bundle'
	header_line
	if [[ $LINE == "@object-format=$FORMAT" ]]; then header_line; fi
	[[ $LINE == "-$1" || $LINE == "-$1 "* ]] || refuse "it does not start from the task's commit"
	header_line
	if [[ $LINE == -* ]]; then refuse "it needs a commit that the task was not given"; fi
	[[ $LINE =~ ^([0-9a-f]{${#1}})\ (.*) && ${BASH_REMATCH[2]} == "refs/heads/$2" ]] || refuse "it holds a ref other than $2"
	TIP=${BASH_REMATCH[1]}
	header_line
	[[ -z $LINE ]] || refuse "it holds a ref other than $2"
}

# check COMMIT BRANCH <BUNDLE: unpacks it beside nothing but that commit. Writes in OUT a new bundle
# of what the branch needs, and the changes. Prints "TIP COMMITS FILES".
check() {
	local files
	FORMAT=sha1
	((${#1} == 40)) || FORMAT=sha256
	export GIT_DIR=$OUT/git GIT_ALLOC_LIMIT=1g
	git init -q --bare --template= "--object-format=$FORMAT"
	echo "$BASE" >"$GIT_DIR/objects/info/alternates"
	echo "$1" >"$GIT_DIR/shallow"
	read_header "$@"
	git index-pack --stdin --strict --fix-thin >/dev/null || refuse 'it holds a corrupt or malformed object'
	[[ $(git cat-file -t "$TIP" 2>/dev/null) == commit ]] || refuse 'its branch is not a commit that it holds'
	if [[ $TIP == "$1" ]] || ! git merge-base --is-ancestor "$1" "$TIP"; then refuse "its branch does not build on the task's commit"; fi
	git update-ref "refs/heads/$2" "$TIP"
	git bundle create -q "$OUT/bundle" "^$1" "refs/heads/$2" || refuse 'it lacks some of its objects'
	# Of every commit, since a bisect or a rebase checks out each.
	if ! git log -m --root --raw --no-renames --format= -z "$1..$TIP" | head -c "$NAME_LIST_BYTES" >"$OUT/changes" ||
		(($(stat -c %s "$OUT/changes") == NAME_LIST_BYTES)); then
		refuse 'its list of changed files is longer than 16 MiB'
	fi
	files=$(git diff-tree -r --name-only "$1" "$TIP" | wc -l)
	echo "$TIP $(git rev-list --count "$1..$TIP") $files"
}

# import BRANCH TIP: from the bundle that check wrote. A branch that exists is never moved.
import() {
	local ref=refs/heads/$1 now
	require_repository
	if project_git symbolic-ref -q "$ref" >/dev/null; then
		refuse "it has a branch $1 already, which stands for another" "delete it: git symbolic-ref -d $ref"
	fi
	if now=$(project_git rev-parse --quiet --verify "$ref"); then
		project_git merge-base --is-ancestor "$2" "$now" 2>/dev/null ||
			refuse "it has a branch $1 already, with other commits" "rename it: git branch -m $1 NAME"
		return
	fi
	project_git bundle unbundle "$OUT/bundle" >/dev/null
	GIT_COMMITTER_NAME=aibox GIT_COMMITTER_EMAIL=aibox@aibox.invalid project_git update-ref --no-deref -m 'aibox tasks fetch' "$ref" "$2" ''
}

"$@"
