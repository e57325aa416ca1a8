#: aibox completion bash|zsh|fish
#:
#: Print the script that completes aibox's commands in a shell.
#:
#: An installed aibox needs none of this. For a checkout, add its line to your
#: shell's start-up file:
#:
#:   source <(aibox completion bash)
#:   source <(aibox completion zsh)
#:   aibox completion fish | source

use base/options settings/harness-folders cmd/dispatch/commands

cmd_completion() {
	case ${1-} in
	bash | zsh | fish)
		options_read '' "$@"
		operands_at_most 1
		cat -- "$AIBOX_ROOT/services/package/completion-$1"
		;;
	# From those scripts: the words after "aibox", up to the one under the cursor. No answer means a file's name.
	--) (($# < 2)) || completion_matches "${@:2}" ;;
	'') usage_error 'name a shell: bash, zsh or fish' ;;
	*) reject_word shell "$1" bash zsh fish ;;
	esac
}

completion_matches() {
	local word current=${!#}
	while read -r word; do
		if [[ $word == "$current"* ]]; then printf '%s\n' "$word"; fi
	done < <(completion_candidates "$current" "${@:1:$#-1}" | sort -u)
}

# completion_candidates CURRENT WORD...
completion_candidates() {
	local current=$1 word
	shift
	while [[ ${1-} == -b || ${1-} == --box ]]; do
		shift 2 || { box_names && return; }
	done
	if (($# == 0)); then
		if [[ $current == -* ]]; then printf '%s\n' --box --help --version; else command_names; fi
		return
	fi
	command_exists "$1" || return 0
	while read -r word; do
		case "$1 ${2-} $word" in
		'help '*' COMMAND') command_names ;;
		'box reset NAME' | 'box remove NAME' | 'box clone FROM') box_names ;;
		'setup '*' STEP') use setup/steps && printf '%s\n' "${SETUP_STEPS[@]}" "${HARNESSES[@]}" ;;
		*' HARNESS' | 'setup '*' A,B') printf '%s\n' "${HARNESSES[@]}" ;;
		*) [[ $word == *[A-Z]* ]] || printf '%s\n' "$word" ;;
		esac
	done < <(command_help "$1" | TYPED=$(printf '%s\n' "${@:2}") CURRENT=$current awk -f "$AIBOX_ROOT/lib/cmd/completion.awk")
}
