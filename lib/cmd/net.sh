# shellcheck shell=bash
#: aibox net list [--json]
#: aibox net allow RULE... [--for DURATION] [--private] [--global]
#: aibox net remove RULE... [--global]
#: aibox net check HOST[:PORT] [--json]
#: aibox net log [--follow] [--blocked] [--last N] [--json]
#: aibox net suggest [--json]
#:
#: Show and change what a box may reach on the network.
#:
#:   --for DURATION   end the rule after that time, such as 30m
#:   --private        let that exact host lead to a private network
#:   --global         work on the rules of all boxes
#:   --follow         keep printing as connections open and end
#:   --blocked        show refusals only
#:   --last N         show the newest N connections (default 50; 0 for all)
#:
#: A rule is HOST (ports 80 and 443), HOST:PORT, '*.DOMAIN', a URL or preset:NAME.
#: 127.0.0.1:PORT makes that port of the host appear in the guest. A change takes
#: effect at once, and removing a rule ends its connections. 'check' exits 0 when
#: the proxy would allow the host, and 1 when not. 'suggest' proposes presets from
#: the names of the project's files.
#:
#:   aibox net allow preset:pypi docs.python.org
#:   aibox net allow example.org:22 --for 30m
#:   aibox net allow git.corp.example --private
#:   aibox net log --blocked

use box config policy

# Each action's options, then the least and the most words that it takes.
declare -gA NET_ACTIONS=(
	[list]='--json 0 0'
	[allow]='--for,--private,--global 1 10000'
	[remove]='--global 1 10000'
	[check]='--json 1 1'
	[log]='--follow,--blocked,--last,--json 0 0'
	[suggest]='--json 0 0'
)
declare -gA NET_OPTIONS=()

cmd_net() {
	local words=()
	while (($#)); do
		case $1 in
		--json | --private | --global | --follow | --blocked) NET_OPTIONS[$1]=1 ;;
		--for | --last) need_value "$@" && NET_OPTIONS[$1]=$2 && shift ;;
		--for=* | --last=*) NET_OPTIONS[${1%%=*}]=${1#*=} ;;
		--) words+=("${@:2}") && break ;;
		-*) reject_argument "$1" ;;
		*) words+=("$1") ;;
		esac
		shift
	done
	set -- "${words[0]-list}" "${words[@]:1}"
	net_check_usage "$@"
	net_option --global || box_select
	case $1 in
	allow | remove) use net-change ;;
	*) use net-report ;;
	esac
	"net_$1" "${@:2}"
}

net_option() {
	[[ -n ${NET_OPTIONS[$1]+set} ]]
}

net_check_usage() {
	local action=$1 options least most option
	shift
	[[ $action =~ ^[a-z]+$ && -n ${NET_ACTIONS[$action]-} ]] || reject_word action "$action" "${!NET_ACTIONS[@]}"
	read -r options least most <<<"${NET_ACTIONS[$action]}"
	for option in "${!NET_OPTIONS[@]}"; do
		[[ ,$options, == *,"$option",* ]] || usage_error "'net $action' has no $option"
	done
	(($# >= least)) || usage_error "'net $action' needs a host, such as example.org or example.org:22"
	(($# <= most)) || usage_error "unexpected argument '${*:most+1:1}'"
}
