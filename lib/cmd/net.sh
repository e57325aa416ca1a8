#: aibox net list [--json]
#: aibox net allow RULE... [--for DURATION] [--private] [--global]
#: aibox net remove RULE... [--timed|--lasting] [--private|--public] [--global]
#: aibox net check HOST[:PORT] [--json]
#: aibox net log [--follow] [--blocked] [--last N] [--json]
#: aibox net pending [--json]
#: aibox net suggest [--json]
#:
#: Show and change what a box may reach on the network.
#:
#:   --for DURATION   end the rule after that time, such as 30m
#:   --private        let that exact host lead to a private network
#:   --timed, --lasting, --private, --public
#:                    of a host's several rules, remove only that kind
#:   --global         work on the rules of all boxes
#:   --follow         keep printing as connections open and end
#:   --blocked        show refusals only
#:   --last N         show the newest N connections (default 50; 0 for all)
#:
#: A rule is HOST (ports 80 and 443), HOST:PORT, '*.DOMAIN', a URL or preset:NAME.
#: 127.0.0.1:PORT makes that port of the host appear in the guest. A change takes
#: effect at once, and removing a rule ends its connections. 'check' exits 0 when
#: the proxy would allow the host, and 1 when not. 'suggest' proposes presets from
#: the names of the project's files. With 'network: ask', 'pending' lists the hosts
#: that wait for your answer in 'aibox inbox'.
#:
#:   aibox net allow preset:pypi docs.python.org
#:   aibox net allow example.org:22 --for 30m
#:   aibox net allow git.corp.example --private
#:   aibox net log --blocked

use base/options settings/boxes

# shellcheck disable=SC2034 # Read by action_read.
declare -gA NET_ACTIONS=(
	[list]='--json 0 0'
	[allow]='--for,--private,--global 1 10000 a host, such as example.org or example.org:22'
	[remove]='--timed,--lasting,--private,--public,--global 1 10000 a host, such as example.org or example.org:22'
	[check]='--json 1 1 a host, such as example.org or example.org:22'
	[log]='--follow,--blocked,--last,--json 0 0'
	[pending]='--json 0 0'
	[suggest]='--json 0 0'
)

cmd_net() {
	options_read '--for= --private --public --timed --lasting --global --follow --blocked --last= --json' "$@"
	action_read NET_ACTIONS
	has_option --global || box_select
	case $ACTION in
	allow | remove) use cmd/net/change ;;
	*) use cmd/net/report ;;
	esac
	"net_$ACTION" "${OPERANDS[@]}"
}
