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

use base/options settings/boxes

# shellcheck disable=SC2034 # Read by action_read.
declare -gA GATE_ACTIONS=(
	[list]='--json 0 0'
	[allow]='--push,--approve,--force-push,--ci,--no-fetch 1 1 a remote, such as github.com/ada/app'
	[remove]='- 1 1 a remote, such as github.com/ada/app'
	[pending]='--json 0 1 the ID of a held push'
	[approve]='--yes 1 1 the ID of a held push'
	[reject]='--yes 1 1 the ID of a held push'
	[log]='--last,--json 0 0'
)

cmd_git() {
	options_read '--push= --approve --force-push --ci --no-fetch --last= --json --yes' "$@"
	action_read GATE_ACTIONS
	box_select
	case $ACTION in
	allow | remove) use cmd/git/change ;;
	*) use cmd/git/report ;;
	esac
	"git_$ACTION" "${OPERANDS[@]}"
}
