# shellcheck shell=bash
# Telling a task's prompt from a command. An agent costs money, so a doubt never starts one.

use cmd/tasks base/commands

# What people and other tools call the actions of "aibox tasks".
TASK_COMMAND_LIKE='@(help|ls|ps|status|info|log|logs|get|stop|kill|rm|remove|delete|prune|resume)'
TASK_VALUE_OPTIONS=(-f -C --file --from --harness --model --max-turns --max-tokens --timeout)

# task_looks_like_id WORD: an ID or the start of one, alone or as the end of a folder, box or branch.
task_looks_like_id() {
	[[ $1 =~ (^|/)(task-)?[0-9a-f]{8}/?$ || ($1 =~ ^[0-9a-f]{3,}$ && $1 == *[0-9]*) ]]
}

task_names_action() {
	[[ $1 =~ ^[a-z]+$ && -n ${TASKS_ACTIONS[$1]-} ]]
}

# task_is_action ARGUMENT...: whether they are an action of "aibox tasks", with only IDs and its options after it.
task_is_action() {
	local word
	[[ $* != help ]] || return 0
	task_names_action "${1-}" || return 1
	for word in "${@:2}"; do
		[[ $word == @(--json|--follow|--yes|-y|--help|-h) ]] || task_looks_like_id "$word" || return 1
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
	[[ $option != @(--|-b|--box) && " ${TASK_VALUE_OPTIONS[*]} " != *" $option "* ]] || return 1
	[[ $option != --* || -z $(nearest "$option" "${TASK_VALUE_OPTIONS[@]}") ]]
}

task_looks_like_command() {
	task_is_bare_word "${1-}" || return 1
	! task_names_action "${1,,}" || return 0
	(($# <= 2)) || return 1
	# shellcheck disable=SC2053 # It is a pattern.
	[[ ${1,,} != $TASK_COMMAND_LIKE ]] || return 0
	! task_looks_like_id "${!#}" || return 0
	(($# == 1)) && [[ -n $(nearest "$1" "${!TASKS_ACTIONS[@]}") ]]
}

# task_confirm_prompt WORD...
task_confirm_prompt() {
	task_looks_like_command "$@" || return 0
	confirm "'$*' looks like a command. Start an agent with it as the prompt?" ||
		die 'no task was started' 'to work with tasks, see: aibox tasks --help' "to use it as a prompt: aibox task -- $(quoted "$*")"
}
