# shellcheck shell=bash
#: aibox git list [--json]
#: aibox git allow REMOTE [--push PATTERN]... [--approve] [--force-push] [--ci]
#:                        [--no-fetch]
#: aibox git remove REMOTE
#: aibox git pending [ID] [--json]
#: aibox git approve ID [--yes]
#: aibox git reject ID
#: aibox git log [--last N] [--json]
#:
#: Let a box fetch and push, with your login kept on the host.
#:
#:   --push PATTERN   branches that it may push, such as 'agent/*'
#:   --approve        hold each push until you approve it
#:   --force-push     let a push drop commits from those branches
#:   --ci             let a push change CI definitions
#:   --no-fetch       let it push, but not read
#:   --last N         show the newest N decisions (default 50; 0 for all)
#:
#: REMOTE is the URL that your own git uses; with no scheme it is HTTPS. 'allow'
#: replaces an earlier rule for the same repository, and takes effect at once.
#: Tags and deletions are always refused. 'pending' lists the held pushes, or shows
#: one with its changes.
#:
#:   aibox git allow github.com/ada/app --push 'agent/*'
#:   aibox git allow git@github.com:ada/app.git --push main --approve

use gate

# Each action's options, the least and the most words that it takes, and what the word is.
declare -gA GATE_ACTIONS=(
	[list]='--json 0 0'
	[allow]='--push,--approve,--force-push,--ci,--no-fetch 1 1 a remote, such as github.com/ada/app'
	[remove]='- 1 1 a remote, such as github.com/ada/app'
	[pending]='--json 0 1'
	[approve]='--yes 1 1 the ID of a held push'
	[reject]='--yes 1 1 the ID of a held push'
	[log]='--last,--json 0 0'
)
declare -gA GATE_OPTIONS=()
declare -ga GATE_PATTERNS=()

cmd_git() {
	local words=()
	while (($#)); do
		case $1 in
		--json | --approve | --force-push | --ci | --no-fetch) GATE_OPTIONS[$1]=1 ;;
		-y | --yes) GATE_OPTIONS[--yes]=1 && assume_yes ;;
		--push=* | --last=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
		--push) need_value "$@" && GATE_OPTIONS[$1]=1 && GATE_PATTERNS+=("$2") && shift ;;
		--last) need_value "$@" && GATE_OPTIONS[$1]=$2 && shift ;;
		-*) reject_argument "$1" ;;
		*) words+=("$1") ;;
		esac
		shift
	done
	set -- "${words[0]-list}" "${words[@]:1}"
	git_check_usage "$@"
	box_select
	case $1 in
	allow | remove) use gate-change ;;
	*) use gate-report ;;
	esac
	"git_$1" "${@:2}"
}

git_option() {
	[[ -n ${GATE_OPTIONS[$1]+set} ]]
}

git_check_usage() {
	local options least most what option
	[[ $1 =~ ^[a-z]+$ && -n ${GATE_ACTIONS[$1]-} ]] || reject_word action "$1" "${!GATE_ACTIONS[@]}"
	read -r options least most what <<<"${GATE_ACTIONS[$1]}"
	for option in "${!GATE_OPTIONS[@]}"; do
		[[ ,$options, == *,"$option",* ]] || usage_error "'git $1' has no $option"
	done
	(($# > least)) || usage_error "'git $1' needs $what"
	(($# <= most + 1)) || usage_error "unexpected argument '${*:most+2:1}'"
}
