# What the user asks of a task, or of its next round: the prompt and the limits.

use base/options base/text settings/read

TASK_PROMPT_BYTES=$((1 << 20))

# What the options come to: defaults filled in, numbers read, and paths made absolute.
declare -gA TASK_REQUEST=([file]='' [folder]='' [from]=HEAD [harness]='' [model]='' [check]='' [attempts]='' ['max-turns']=''
	['max-tokens']='' [timeout]=1h [batch]='' [on]='')

# task_take_number NAME KIND EXAMPLE: read as the config reads that kind of value.
task_take_number() {
	local number
	[[ -n ${TASK_REQUEST[$1]} ]] || return 0
	number=$(config_normalise "$2" "${TASK_REQUEST[$1]}" 2>/dev/null) || number=''
	[[ $number =~ ^[1-9][0-9]{0,15}$ ]] || usage_error "--$1 takes $3, not '${TASK_REQUEST[$1]}'"
	TASK_REQUEST[$1]=$number
}

# task_read_request WORD...: fills TASK_REQUEST, after options_read.
task_read_request() {
	local name
	for name in "${!TASK_REQUEST[@]}"; do
		has_option "--$name" || continue
		[[ -n ${OPTIONS["--$name"]} ]] || usage_error "--$name needs a value"
		TASK_REQUEST[$name]=${OPTIONS["--$name"]}
	done
	(($#)) || [[ -n ${TASK_REQUEST[file]}${TASK_REQUEST[batch]} ]] || usage_error 'a task needs a prompt: words, or -f FILE'
	[[ ${TASK_REQUEST[file]}${TASK_REQUEST[batch]} != -- ]] || usage_error '-f and --batch cannot both be stdin'
	[[ ${TASK_REQUEST['max-turns']} =~ ^([1-9][0-9]{0,8})?$ ]] || usage_error "--max-turns takes a number above 0, not '${TASK_REQUEST['max-turns']}'"
	task_take_number timeout duration 'a time such as 90s or 2h'
	task_take_number max-tokens providers.anthropic.daily-tokens 'a number such as 500000 or 2M'
	for name in file batch; do
		[[ ${TASK_REQUEST[$name]:--} == - ]] || caller_path "TASK_REQUEST[$name]" "${TASK_REQUEST[$name]}"
	done
	[[ -n ${TASK_REQUEST[folder]} ]] || return 0
	caller_path 'TASK_REQUEST[folder]' "${TASK_REQUEST[folder]}"
	caller_enter "${TASK_REQUEST[folder]}" || die "there is no folder ${TASK_REQUEST[folder]}"
}

# task_save_text TARGET FILE WORD...: the words, and then the text of FILE if one is named.
task_save_text() {
	local prompt=$1 file=$2 decoded=true
	shift 2
	[[ -z $file || $file == - || (-r $file && ! -d $file) ]] || die "cannot read the prompt in $file"
	{
		(($# == 0)) || printf '%s\n' "$*"
		# UTF-16 takes up to twice the bytes, after its mark.
		[[ -z $file ]] || head -c "$((2 * TASK_PROMPT_BYTES + 8))" -- "$file" | text_decode || decoded=false
	} >"$prompt"
	(($(stat -c %s -- "$prompt") <= TASK_PROMPT_BYTES)) || die 'the prompt is longer than 1 MiB' 'commit the long part, and name that file in the prompt'
	if ! $decoded || grep -aqP '\x00' "$prompt"; then die "the prompt in $file is not text" 'save it as UTF-8'; fi
	grep -aq '[^[:space:]]' "$prompt" || usage_error 'the prompt is empty'
	iconv -f UTF-8 -t UTF-8 <"$prompt" &>/dev/null || warn 'the prompt is not UTF-8, so the agent may misread its accents and symbols'
}
