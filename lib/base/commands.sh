# shellcheck shell=bash
# Finding commands and their help. Each is lib/cmd/NAME.sh, which defines cmd_NAME and opens
# with "#:" lines: usage lines, then a one-line summary, then anything else.

# The box named by -b or AIBOX_BOX, if any.
NAMED_BOX=${CALLER_ENV[AIBOX_BOX]-}
COMMAND=
# The folder of the console's job, for lib/base/progress.sh. Only our own runtime folder can hold one.
AIBOX_JOB=${CALLER_ENV[AIBOX_JOB]-}
[[ $AIBOX_JOB == "$RUN_DIR"/* && $AIBOX_JOB != *..* ]] || AIBOX_JOB=

command_names() {
	local file
	for file in "$AIBOX_ROOT"/lib/cmd/*.sh; do
		file=${file##*/}
		printf '%s\n' "${file%.sh}"
	done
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

# nearest WORD CANDIDATE...: the candidate that WORD most likely misspells, if any is close.
nearest() {
	printf '%s\n' "${@:2}" | WORD=$1 awk -f "$AIBOX_ROOT/lib/base/nearest.awk"
}

# reject_word KIND WORD CANDIDATE...: a usage error for an unknown command or action.
reject_word() {
	local guess
	guess=$(nearest "${@:2}")
	usage_error "unknown $1 '$2'${guess:+; did you mean "'$guess'"?}"
}

# reject_command WORD [NEXT_WORD]: also knows what other tools call our commands.
reject_command() {
	local names meant=''
	case $1 in
	stop | down | halt) meant=shutdown ;;
	up | boot) meant=start ;;
	ssh | sh | bash) meant=shell ;;
	init | install) meant=setup ;;
	ls | list | ps) meant='box list' ;;
	rm | remove | delete | destroy) meant='box remove' ;;
	create | reset) meant="box $1" ;;
	allow) meant='net allow' ;;
	service | services) command_exists "service-${2-}" && meant=service-$2 || meant=service-list ;;
	*) use settings/harness && ! harness_is_agent "$1" || meant="run $1" ;;
	esac
	[[ -z $meant ]] || usage_error "unknown command '$1'; did you mean '$meant'?"
	mapfile -t names < <(command_names)
	reject_word command "$1" "${names[@]}"
}

# Words after "--", after the program that exec runs, and after the first word of a task's prompt, are not ours.
wants_help() {
	local word
	for word; do
		case $word in
		-h | --help) return 0 ;;
		--) return 1 ;;
		-*) ;;
		*) [[ $COMMAND != @(exec|task) ]] || return 1 ;;
		esac
	done
	return 1
}

# shellcheck disable=SC2034 # NAMED_BOX is read by box.sh.
dispatch() {
	while (($#)); do
		case $1 in
		-b | --box) need_value "$@" && NAMED_BOX=$2 && shift 2 ;;
		--box=*) NAMED_BOX=${1#*=} && shift ;;
		-h | --help) set -- help "${@:2}" ;;
		--version) set -- version "${@:2}" ;;
		-*) reject_argument "$1" ;;
		*) break ;;
		esac
	done
	if (($# == 0)) || [[ $1 == [0-9]* ]]; then set -- shell "$@"; fi

	command_exists "$1" || reject_command "$@"
	COMMAND=$1
	shift
	if wants_help "$@"; then
		command_help "$COMMAND"
		return
	fi
	use "cmd/$COMMAND"
	"cmd_${COMMAND//-/_}" "$@"
}
