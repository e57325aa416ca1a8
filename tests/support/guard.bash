# shellcheck shell=bash
# A share with no VM: a guest's write is a write by virtiofsd on the host, so the tests make their own.

# given_share [CONFIG_LINE...]: a box whose share holds the repository "app", which becomes the current folder.
given_share() {
	given_home
	SHARE=$HOME/share
	GUARD=$HOME/.local/share/aibox/boxes/default/guard
	export SHARE GUARD
	given_box_config default "share: $SHARE" "$@"
	printf '%s\n' '[user]' 'name = Ada' 'email = ada@example.org' '[init]' 'defaultBranch = main' \
		'[protocol "file"]' 'allow = always' >"$HOME/.gitconfig"
	new_repository "$SHARE/app"
	cd "$SHARE/app" || return
}

new_repository() {
	git init -q "$1"
	echo one >"$1/file"
	git -C "$1" add .
	git -C "$1" commit -qm first
}

commit_all() {
	git add -A
	git commit -qm "$1"
}

# put PATH [LINE...]
put() {
	[[ $1 != */* ]] || mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
}

take_baseline() {
	in_library guard/scan guard_baseline
}

# Prints "CHANGE PATH" for each finding, by path, with "!" after an urgent one.
# shellcheck disable=SC2120 # Few callers give a time.
findings() {
	in_library guard/scan 'guard_findings_json "$@"' "$@" |
		jq -r --arg share "$SHARE/" 'sort_by(.path)[] | "\(.change) \(.path | ltrimstr($share))\(if .urgent then " !" else "" end)"'
}

# findings_are [LINE...]
findings_are() {
	local found
	found=$(set -o pipefail && findings) || return
	equals "$found" "$(printf '%s\n' "$@")"
}

# reviewed FILTER [ARGUMENT...]: part of the JSON of a review.
reviewed() {
	local document
	document=$(aibox review --json "${@:2}") || (($? == 1))
	jq -r "$1" <<<"$document"
}
