#: aibox api list [--json]
#: aibox api allow NAME RULE... [--approve] [--for DURATION]
#: aibox api remove NAME [RULE...]
#: aibox api log [NAME] [--last N] [--json]
#:
#: Let a box call an API, with your token kept on the host.
#:
#:   --approve        hold each write until you approve it: aibox inbox
#:   --for DURATION   end the rules after that time, such as 2h
#:   --last N         show the newest N calls (default 50; 0 for all)
#:
#: NAME is github, gitlab, npm, or a provider with 'api: http'. Save its token with
#: 'aibox key set NAME'. A rule is 'METHOD PATH', where * is one segment and ** any
#: number, or a set that 'api list' names, or SET:SCOPE. GraphQL needs the rule
#: graphql-query or graphql-mutation. 'remove' with no rule removes all of them.
#:
#:   aibox api allow github read:ada/app graphql-query
#:   aibox api allow github issues:ada/app --approve
#:   aibox api allow tracker 'GET /projects/7/**' --for 2h

use base/options settings/boxes

# shellcheck disable=SC2034 # Read by action_read.
declare -gA API_ACTIONS=(
	[list]='--json 0 0'
	[allow]="--approve,--for 2 1000 an API and a rule, such as: github 'GET /repos/ada/app/**'"
	[remove]='- 1 1000 an API, such as github'
	[log]='--last,--json 0 1 an API, such as github'
)

cmd_api() {
	options_read '--approve --for= --last= --json' "$@"
	action_read API_ACTIONS
	box_select
	case $ACTION in
	allow | remove) use cmd/api/change && "api_$ACTION" "${OPERANDS[@]}" ;;
	list) use cmd/api/list && api_list ;;
	log) use inbox/call-log && call_log_show api "${OPERANDS[@]}" ;;
	esac
}
