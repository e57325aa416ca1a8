# Setup's questions. A key that has an answer, or that a config file has, is not asked for.

use base/free-space base/json settings/harness settings/harness-folders settings/read setup/answers setup/steps

QUESTION_TRIES=5
QUESTIONS_BEGUN=false

# answer_tidy VARIABLE KEY TEXT: harnesses may have commas or spaces between them.
answer_tidy() {
	local tidied=$3 names
	if [[ $2 == harnesses ]]; then
		if [[ $tidied == none ]]; then tidied=; fi
		read -ra names <<<"${tidied//,/ }"
		tidied=$(IFS=, && echo "[${names[*]}]")
	fi
	printf -v "$1" '%s' "$tidied"
}

# give_answer KEY TEXT: dies unless it passes.
give_answer() {
	local value
	answer_tidy value "$1" "$2"
	answer_check "$1" "$value"
	answer_take "$1" "$value"
}

# typed_folder VARIABLE TEXT: as it would be typed for a shell, or dropped from a file manager.
typed_folder() {
	local folder=$2
	if [[ $folder =~ ^\'(.*)\'$|^\"(.*)\"$ ]]; then folder=${BASH_REMATCH[1]}${BASH_REMATCH[2]}; fi
	if [[ $folder == \$HOME/* ]]; then folder=$HOME/${folder#*/}; fi
	printf -v "$1" '%s' "$folder"
}

# check_typed_answer KEY VALUE
check_typed_answer() {
	answer_check "$1" "$2"
	if [[ $1 == memory ]]; then check_host_has_memory "$2"; fi
}

check_host_has_memory() {
	local bytes
	bytes=$(config_normalise memory "$1")
	((bytes <= $(host_memory))) || die "memory: this computer has only $(human_size "$(host_memory)")"
}

# ask KEY QUESTION [EXPLANATION...]
ask() {
	local key=$1 question=$2 default answer tries status
	if is_answered "$key"; then return 0; fi
	default=$(default_answer "$key")
	if $ASSUME_YES; then
		give_answer "$key" "$default"
		return
	fi
	interactive || die 'setup has questions, and there is no terminal to ask them on' "take the defaults: $(typed_command setup --yes)"
	$QUESTIONS_BEGUN || note "Setting up box '$BOX'. Enter takes the answer in brackets."
	QUESTIONS_BEGUN=true
	(($# == 2)) || printf '\n%s%s%s\n' "$DIM" "$(printf '%s\n' "${@:3}")" "$PLAIN" >&2
	for ((tries = 0; tries < QUESTION_TRIES; tries++)); do
		# shellcheck disable=SC2162 # Tab completes a name with backslashes in it.
		read -e -p "$question [$default]: " answer || break
		answer_tidy answer "$key" "${answer:-$default}"
		if [[ $key == share ]]; then typed_folder answer "$answer"; fi
		attempt status check_typed_answer "$key" "$answer"
		((status == 0)) || continue
		answer_take "$key" "$answer"
		answers_keep_draft
		return
	done
	setup_stopped
}

host_memory() {
	local total
	proc_bytes total /proc/meminfo MemTotal
	echo "$total"
}

# Half of the host's memory, up to the default.
suggested_memory() {
	local gigabytes default=${CONFIG[memory]}
	gigabytes=$((($(host_memory) + (1 << 29)) >> 31))
	((gigabytes >= 1)) || gigabytes=1
	((gigabytes << 30 < default)) || gigabytes=$((default >> 30))
	echo "${gigabytes}G"
}

harness_choices() {
	local name agents='' tools=''
	for name in "${HARNESSES[@]}"; do
		if harness_is_agent "$name"; then agents+=${agents:+, }$name; else tools+=${tools:+, }$name; fi
	done
	echo "Agents: $agents. Tools: $tools."
}

# shellcheck disable=SC2088 # The config helper expands it.
default_answer() {
	case $1 in
	share) if [[ $BOX == default ]]; then echo '~/aibox-share'; else echo "~/aibox-share-$BOX"; fi ;;
	memory) suggested_memory ;;
	cpus) echo "${CONFIG[cpus]}" ;;
	disk) human_size "${CONFIG[disk]}" ;;
	harnesses) if harness_exists vscode-server; then echo claude,vscode-server; else echo claude; fi ;;
	network) echo allowlist ;;
	esac
}

# expected_answer KEY: what the settings or an earlier setup gave, or else the default, as one would type it.
expected_answer() {
	local value
	if [[ -n ${ANSWERS[$1]+set} ]]; then
		value=${ANSWERS[$1]}
	elif is_answered "$1"; then
		answer_in_force value "$BOX_CONFIG" "$1"
	else
		value=$(default_answer "$1")
	fi
	if [[ $1 == harnesses ]]; then value=${value//[][]/}; fi
	printf '%s' "${value:-none}"
}

# questions_print AS_JSON: for a form that asks in setup's place.
questions_print() {
	local key value name agent answers=() harnesses=()
	answers_resume
	answers_take_from_default_box
	for key in share memory cpus disk harnesses network; do
		value=$(expected_answer "$key")
		answers+=("$key" "$value")
	done
	if ! $1; then
		printf '%s\t%s\n' "${answers[@]}" | table
		harness_choices
		return
	fi
	for name in "${HARNESSES[@]}"; do
		if harness_is_agent "$name"; then agent=true; else agent=false; fi
		harnesses+=("{$(json_members name "$name"),\"agent\":$agent}")
	done
	(IFS=, && printf '{"answers":{%s},"harnesses":[%s]}\n' "$(json_members "${answers[@]}")" "${harnesses[*]}")
}

ask_questions() {
	ask share 'Folder to share' \
		'The agent can change one folder. Besides that, it sees only your git and agent settings, without their secrets.' \
		"Give a project, a folder of projects, or 'none'. A missing folder is made."
	ask memory 'Memory' 'The box takes memory and disk only as it uses them, up to these sizes.'
	ask cpus 'CPUs'
	ask disk 'Disk'
	ask harnesses 'Install' \
		"$(harness_choices)" "Name some with commas between, or 'none'. More can be added later."
	ask network 'Network' \
		"'allowlist' reaches only the hosts that you allow, starting with apt and npm. 'ask' also asks about others." \
		"'open' reaches the internet, but not your own network. 'none' reaches only the models that you keep a key for."
}
