# Telling a task's prompt from a command. An agent costs money, so a doubt never starts one.

use cmd/dispatch/commands cmd/tasks

TASK_ID_WORD_FORM='(^|/)(task-)?[0-9a-f]{8}/?$'
# What people and other tools call the actions of "aibox tasks".
TASK_COMMAND_LIKE='@(help|ls|ps|status|info|log|logs|get|stop|kill|rm|remove|delete|prune|resume)'
TASK_VALUE_OPTIONS=(-f -C --file --folder --from --harness --model --max-turns --max-tokens --timeout --check --attempts --batch --on)
TASK_PLAIN_OPTIONS='@(--detach|--clean|--history|--dirty|--locked|-y|--yes|-h|--help)'
# shellcheck disable=SC2034 # Read by the command.
TASK_OPTIONS='-f,--file= -C,--folder= --from= --harness= --model= --max-turns= --max-tokens= --timeout= --check= --attempts=
	--batch= --on= --detach --clean --history --dirty --locked --yes -h,--help'

# task_looks_like_id WORD: an ID or the start of one, alone or as the end of a folder, box or branch.
task_looks_like_id() {
	[[ $1 =~ $TASK_ID_WORD_FORM || ($1 =~ ^[0-9a-f]{3,}$ && $1 == *[0-9]*) ]]
}

task_names_action() {
	[[ $1 =~ ^[a-z]+$ && -n ${TASKS_ACTIONS[$1]-} ]]
}

# task_is_action ARGUMENT...: whether they are an action of "aibox tasks", with only IDs and its options after it.
task_is_action() {
	if [[ $* == help ]]; then return 0; fi
	task_names_action "${1-}" || return 1
	if [[ $1 == continue ]]; then
		[[ ${2-} =~ $TASK_ID_WORD_FORM ]]
		return
	fi
	while shift && (($#)); do
		if [[ $1 == @(-b|--box) && $# -gt 1 ]]; then shift && continue; fi
		[[ $1 == @(--json|--follow|--stat|--yes|-y|--help|-h|--box=*) ]] || task_looks_like_id "$1" || return 1
	done
}

task_do_action() {
	if [[ $1 == help ]]; then dispatch task --help; else dispatch tasks "$@"; fi
}

task_is_bare_word() {
	[[ -n $1 && $1 != -* && $1 != *[[:space:]]* ]]
}

# task_is_inside_sentence PREVIOUS OPTION NEXT: whether the option is a word of an unquoted prompt. One that
# takes a value never is, even misspelt, since a limit that became text would limit nothing.
task_is_inside_sentence() {
	local option=${2%%=*}
	task_is_bare_word "$1" && task_is_bare_word "$3" || return 1
	# It limits nothing, and "run prettier --check here" is a likely prompt.
	if [[ $option == --check ]]; then return 0; fi
	if [[ $option == @(--|-b|--box) || " ${TASK_VALUE_OPTIONS[*]} " == *" $option "* ]]; then return 1; fi
	[[ $option != --* || -z $(nearest "$option" "${TASK_VALUE_OPTIONS[@]}") ]]
}

task_looks_like_command() {
	task_is_bare_word "${1-}" || return 1
	# "compare the two parsers" is a likely prompt.
	if task_names_action "${1,,}" && [[ $# -le 2 || ${1,,} != @(diff|compare|continue) ]]; then return 0; fi
	if task_names_action "${1,,}" && task_looks_like_id "${2-}"; then return 0; fi
	(($# <= 2)) || return 1
	# shellcheck disable=SC2053 # It is a pattern.
	if [[ ${1,,} == $TASK_COMMAND_LIKE ]]; then return 0; fi
	if task_looks_like_id "${!#}"; then return 0; fi
	(($# == 1)) && [[ -n $(nearest "$1" "${!TASKS_ACTIONS[@]}") ]]
}

# task_confirm_prompt WORD...
task_confirm_prompt() {
	task_looks_like_command "$@" || return 0
	confirm "'$*' looks like a command. Start an agent with it as the prompt?" ||
		die 'no task was started' 'to work with tasks, see: aibox tasks --help' "to use it as a prompt: aibox task -- $(quoted "$*")"
}

# task_put_options_first ARRAY ARGUMENT...: the options, "--", and the words of the prompt, for options_read.
# shellcheck disable=SC2053 # TASK_PLAIN_OPTIONS is a pattern.
task_put_options_first() {
	local -n sorted_arguments=$1
	local words=() previous=''
	sorted_arguments=()
	shift
	while (($#)) && [[ $1 != -- ]]; do
		if [[ $1 != -?* ]]; then
			words+=("$1") previous=$1
		elif task_is_inside_sentence "$previous" "$1" "${2-}"; then
			words+=("$1")
		elif [[ " ${TASK_VALUE_OPTIONS[*]} -b --box " == *" ${1%%=*} "* ]]; then
			sorted_arguments+=("$1") previous=''
			if [[ $1 != *=* ]]; then need_value "$@" && sorted_arguments+=("$2") && shift; fi
		elif [[ $1 == $TASK_PLAIN_OPTIONS ]]; then
			sorted_arguments+=("$1") previous=''
		else
			usage_error "unknown option '$1'; if it is part of the prompt, put the prompt in quotes or after --"
		fi
		shift
	done
	sorted_arguments+=(-- "${words[@]}" "${@:2}")
}

# task_has_dashes ARGUMENT...: whether the user has said with "--" that the words are a prompt.
task_has_dashes() {
	while (($#)) && [[ $1 != -- ]]; do shift; done
	(($#))
}
