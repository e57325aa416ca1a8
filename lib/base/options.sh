# shellcheck shell=bash
# Reading the arguments of a command that has actions, such as "aibox net allow HOST --for 1h".

# Each option's last value, which is "true" for one that takes none; and NAME VALUE for each time that one was given.
declare -gA OPTIONS=()
declare -ga OPTIONS_IN_ORDER=()
# The first word that is no option, and the others.
ACTION=
declare -ga OPERANDS=()

# options_read 'OPTION...' ARGUMENT...: "--name=" takes a value, and "--" lets that word end the options.
# The default action is "list".
options_read() {
	local name words=()
	local -A known=()
	for name in $1; do known[$name]=1; done
	shift
	while (($#)); do
		name=${1%%=*}
		if [[ $1 != -?* ]]; then
			words+=("$1")
		elif [[ $1 == -- && -n ${known['--']-} ]]; then
			words+=("${@:2}")
			break
		elif [[ $1 == *=* && -n ${known["$name="]-} ]]; then
			options_add "$name" "${1#*=}"
		elif [[ -n ${known["$1="]-} ]]; then
			need_value "$@"
			options_add "$1" "$2"
			shift
		elif [[ $1 == @(-y|--yes) && -n ${known['--yes']-} ]]; then
			options_add --yes true
			assume_yes
		elif [[ -n ${known[$1]-} ]]; then
			options_add "$1" true
		else
			reject_argument "$1"
		fi
		shift
	done
	ACTION=${words[0]-list} OPERANDS=("${words[@]:1}")
}

options_add() {
	OPTIONS[$1]=$2
	OPTIONS_IN_ORDER+=("$1" "$2")
}

has_option() {
	[[ -n ${OPTIONS[$1]+set} ]]
}

# option_values ARRAY OPTION: for one that may be repeated.
option_values() {
	local -n option_found=$1
	local index
	option_found=()
	for ((index = 0; index < ${#OPTIONS_IN_ORDER[@]}; index += 2)); do
		[[ ${OPTIONS_IN_ORDER[index]} != "$2" ]] || option_found+=("${OPTIONS_IN_ORDER[index + 1]}")
	done
}

# action_check_usage TABLE: its entry for each action is "OPTION,OPTION LEAST MOST WHAT", where the numbers
# count operands, MOST may be "any", and WHAT says what is needed.
action_check_usage() {
	local -n action_table=$1
	local options least most what option
	[[ $ACTION =~ ^[a-z]+$ && -n ${action_table[$ACTION]-} ]] || reject_word action "$ACTION" "${!action_table[@]}"
	read -r options least most what <<<"${action_table[$ACTION]}"
	for option in "${!OPTIONS[@]}"; do
		[[ ,$options, == *,"$option",* ]] || usage_error "'$COMMAND $ACTION' has no $option"
	done
	[[ $most == any ]] || ((${#OPERANDS[@]} <= most)) || usage_error "unexpected argument '${OPERANDS[most]}'"
	((${#OPERANDS[@]} >= least)) || usage_error "'$COMMAND $ACTION' needs $what"
	# A script's unset variable must not stand for the default.
	[[ -n ${OPERANDS[0]-none} ]] || usage_error "'$COMMAND $ACTION' needs $what, and was given an empty word"
}
