# Setup's questions. A key that has an answer, or that a config file has, is not asked for.

use base/free-space settings/harness settings/harness-folders settings/read setup/answers setup/steps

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
	local bytes
	answer_check "$1" "$2"
	[[ $1 == memory ]] || return 0
	bytes=$(config_normalise memory "$2")
	((bytes <= $(host_memory))) || die "memory: this computer has only $(human_size "$(host_memory)")"
}

# ask KEY DEFAULT QUESTION [EXPLANATION...]
ask() {
	local key=$1 default=$2 question=$3 answer tries status
	if is_answered "$key"; then return 0; fi
	if $ASSUME_YES; then
		give_answer "$key" "$default"
		return
	fi
	interactive || die 'setup has questions, and there is no terminal to ask them on' "take the defaults: $(typed_command setup --yes)"
	$QUESTIONS_BEGUN || note "Setting up box '$BOX'. Enter takes the answer in brackets."
	QUESTIONS_BEGUN=true
	(($# == 3)) || printf '\n%s%s%s\n' "$DIM" "$(printf '%s\n' "${@:4}")" "$PLAIN" >&2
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
ask_questions() {
	local share='~/aibox-share' harnesses=claude
	[[ $BOX == default ]] || share+=-$BOX
	if harness_exists vscode-server; then harnesses+=,vscode-server; fi
	ask share "$share" 'Folder to share' \
		'The agent can read and change one folder, and nothing else of yours.' \
		"Give a project, a folder of projects, or 'none'. A missing folder is made."
	ask memory "$(suggested_memory)" 'Memory' 'The box takes memory and disk only as it uses them, up to these sizes.'
	ask cpus "${CONFIG[cpus]}" 'CPUs'
	ask disk "$(human_size "${CONFIG[disk]}")" 'Disk'
	ask harnesses "$harnesses" 'Install' \
		"$(harness_choices)" "Name some with commas between, or 'none'. More can be added later."
	ask network allowlist 'Network' \
		"'allowlist' reaches only the hosts that you allow, starting with apt and npm. 'ask' also asks about others." \
		"'open' reaches the internet, but not your own network. 'none' reaches nothing."
}
