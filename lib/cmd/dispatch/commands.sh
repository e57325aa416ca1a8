# Finding commands and their help. Each is lib/cmd/NAME.sh, which defines cmd_NAME and opens
# with "#:" lines: usage lines, then a one-line summary, then anything else.

command_names() {
	local files=("$AIBOX_ROOT"/lib/cmd/*.sh)
	print_file_names . "${files[@]%.sh}"
}

command_exists() {
	[[ $1 =~ ^[a-z][a-z-]*$ && -f $AIBOX_ROOT/lib/cmd/$1.sh ]]
}

command_help() {
	sed -n 's/^#: \{0,1\}//p' "$AIBOX_ROOT/lib/cmd/$1.sh"
}

command_summary() {
	command_help "$1" | awk '!done && !/^(aibox| |$)/ { print; done = 1 }'
}

# reject_command WORD: also knows what other tools call our commands.
reject_command() {
	local names meant=''
	case $1 in
	down | halt) meant=shutdown ;;
	up | boot) meant=start ;;
	ssh | sh | bash) meant=shell ;;
	init | install) meant=setup ;;
	list) meant='box list' ;;
	agents | top | jobs) meant='ps' ;;
	remove | delete | destroy) meant='box remove' ;;
	create | reset) meant="box $1" ;;
	allow) meant='net allow' ;;
	*)
		use settings/harness
		if harness_is_agent "$1"; then meant="run $1"; fi
		;;
	esac
	if [[ -n $meant ]]; then usage_error "unknown command '$1'; did you mean '$meant'?"; fi
	mapfile -t names < <(command_names)
	reject_word command "$1" "${names[@]}"
}

# command_expand ARRAY WORD: the words that another name for a command stands for, or else the word itself.
command_expand() {
	local -n expanded=$1
	# shellcheck disable=SC2034 # The caller's array.
	case $2 in
	ls) expanded=(box list) ;;
	rm) expanded=(box remove) ;;
	stop) expanded=(shutdown) ;;
	workspaces) expanded=(workspace) ;;
	service-add | service-edit | service-remove | service-list | service-open | service-password | service-logs | service-restart)
		expanded=(service "${2#*-}")
		;;
	*) expanded=("$2") ;;
	esac
}

# Words after "--", after the program that exec runs, and after the first word of a task's prompt, are not ours.
wants_help() {
	while (($#)); do
		case $1 in
		-h | --help) return 0 ;;
		--) return 1 ;;
		-b | --box | -w | --workspace) shift ;;
		-*) ;;
		*) if [[ $COMMAND == @(exec|task) ]]; then return 1; fi ;;
		esac
		shift || break
	done
	return 1
}

wants_warnings() {
	[[ $COMMAND != @(exec|task) ]] || return 1
	while (($#)) && [[ $1 != @(--|--json=with-warnings) ]]; do shift; done
	[[ ${1-} == --json=with-warnings ]]
}

dispatch() {
	local words
	while (($#)); do
		case $1 in
		-b | --box) need_value "$@" && box_name_as_chosen "$2" && shift 2 ;;
		--box=*) box_name_as_chosen "${1#*=}" && shift ;;
		-w | --workspace) need_value "$@" && workspace_name_as_chosen "$2" && shift 2 ;;
		--workspace=*) workspace_name_as_chosen "${1#*=}" && shift ;;
		-h | --help) set -- help "${@:2}" ;;
		--version) set -- version "${@:2}" ;;
		-*) reject_argument "$1" ;;
		*) break ;;
		esac
	done
	if (($# == 0)) || [[ $1 == [0-9]* ]]; then set -- shell "$@"; fi

	command_expand words "$1"
	set -- "${words[@]}" "${@:2}"
	command_exists "$1" || reject_command "$1"
	COMMAND=$1
	shift
	if wants_help "$@"; then
		command_help "$COMMAND"
		return
	fi
	use "cmd/$COMMAND"
	if wants_warnings "$@"; then
		use cmd/dispatch/with-warnings
		dispatch_with_warnings "cmd_${COMMAND//-/_}" "${@/#--json=with-warnings/--json}"
	else
		"cmd_${COMMAND//-/_}" "$@"
	fi
}
