# Reading the arguments of a command. Every command does it here, so all take "--name=value", -b and -w alike.

# By its long name, each option's last value, which is "true" for one that takes none; and NAME VALUE for each time
# that one was given.
declare -gA OPTIONS=()
declare -ga OPTIONS_IN_ORDER=()
# The words that are no options. The last OPERANDS_AFTER_DASHES of them came after "--".
declare -ga OPERANDS=()
OPERANDS_AFTER_DASHES=0
ACTION=

# What people type for an action, and the actions that it can stand for.
declare -gA ACTION_ALIASES=([ls]=list [rm]='remove delete clean' [stop]=cancel)

# options_read 'OPTION...' ARGUMENT...: an OPTION is "--name", "--name=" if it takes a value, or "-n,--name" with a short
# form. With "REST" among them, the first operand ends the options. With "NEGATIVE", a word such as -1 is an operand.
# With "PASSES_ON", an unknown option is answered with where an agent's options go.
# shellcheck disable=SC2034 # Read by the commands.
options_read() {
	local option name
	local -A known=()
	for option in ${1/--yes/-y,--yes} -b,--box= -w,--workspace=; do
		name=${option%=}
		known[${name%,*}]=${option#*,} known[${name#*,}]=${option#*,}
	done
	shift
	while (($#)); do
		name=${1%%=*}
		option=${known[${name:-=}]-}
		if [[ $1 == -- ]]; then
			OPERANDS+=("${@:2}") OPERANDS_AFTER_DASHES=$(($# - 1))
			return
		elif [[ $1 != -?* || (-v known[NEGATIVE] && $1 == -[0-9]*) ]]; then
			if [[ -v known[REST] ]]; then OPERANDS=("$@") && return; fi
			OPERANDS+=("$1")
		elif [[ $option == *= && $1 == --*=* ]]; then
			options_add "$name" "${1#*=}"
		elif [[ -z $option || $1 != "$name" ]]; then
			usage_error "unknown option '$1'${known[PASSES_ON]+"; the agent's own go after --"}"
		elif [[ $option == *= ]]; then
			need_value "$@"
			options_add "${option%=}" "$2"
			shift
		else
			options_add "$option" true
		fi
		shift
	done
}

options_add() {
	if [[ $1 == --box ]]; then box_name_as_chosen "$2" && return; fi
	if [[ $1 == --workspace ]]; then workspace_name_as_chosen "$2" && return; fi
	if [[ $1 == --yes ]]; then assume_yes; fi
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
		if [[ ${OPTIONS_IN_ORDER[index]} == "$2" ]]; then option_found+=("${OPTIONS_IN_ORDER[index + 1]}"); fi
	done
}

# options_count OPTION...: prints how many of them were given.
options_count() {
	local option count=0
	for option; do
		if has_option "$option"; then count=$((count + 1)); fi
	done
	echo "$count"
}

# options_check_last VALUE: that of --last, in the commands that show a log.
options_check_last() {
	[[ $1 =~ ^(0|[1-9][0-9]{0,8})$ ]] || usage_error "--last needs a number, not '$1'"
}

operands_add() {
	OPERANDS+=("$@")
}

operands_at_most() {
	((${#OPERANDS[@]} <= $1)) || usage_error "unexpected argument '${OPERANDS[$1]}'"
}

# action_take TABLE [DEFAULT]: moves the first operand to ACTION, or else the default, which is "list".
action_take() {
	local -n action_names=$1
	local meant
	ACTION=${OPERANDS[0]-${2:-list}} OPERANDS=("${OPERANDS[@]:1}")
	if [[ $ACTION =~ ^[a-z]+$ ]]; then
		for meant in "$ACTION" ${ACTION_ALIASES[$ACTION]-}; do
			if [[ -n ${action_names[$meant]-} ]]; then ACTION=$meant && return; fi
		done
	fi
	reject_word action "$ACTION" "${!action_names[@]}"
}

# action_read TABLE [DEFAULT]: action_take, and a check of the rest. The table's entry for each action is
# "OPTION,OPTION LEAST MOST WHAT", where the numbers count operands, MOST may be "any", and WHAT says what is needed.
action_read() {
	local -n action_table=$1
	local options least most what option
	action_take "$@"
	read -r options least most what <<<"${action_table[$ACTION]}"
	for option in "${!OPTIONS[@]}"; do
		[[ ,$options, == *,"$option",* ]] || usage_error "'$COMMAND $ACTION' has no $option"
	done
	[[ $most == any ]] || operands_at_most "$most"
	((${#OPERANDS[@]} >= least)) || usage_error "'$COMMAND $ACTION' needs $what"
	# A script's unset variable must not stand for the default.
	[[ -n ${OPERANDS[0]-none} ]] || usage_error "'$COMMAND $ACTION' needs $what, and was given an empty word"
}
