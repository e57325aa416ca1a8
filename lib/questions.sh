# shellcheck shell=bash
# Setup's questions. Each answer is saved in the box's file at once, and a key that a file has is not asked for.

use box config harness lines room setup setup/share

QUESTION_TRIES=5
QUESTIONS_BEGUN=false

is_answered() {
	local given
	given=$(config_helper given "$GLOBAL_CONFIG" "$BOX_CONFIG") || exit
	has_line "$given" "$1"
}

# save_answer KEY TEXT. The share is made by a later step.
save_answer() {
	local value=$2 names
	[[ $1 != share ]] || share_check "$value"
	if [[ $1 == harnesses ]]; then
		[[ $value != none ]] || value=
		read -ra names <<<"${value//,/ }"
		value=$(IFS=, && echo "[${names[*]}]")
	fi
	VET_MAY_BE_MISSING=true config_change "$BOX_CONFIG" set "$1" "$value"
}

# save_typed_answer KEY TEXT
save_typed_answer() {
	local value=$2 bytes
	case $1 in
	share)
		# As it would be typed for a shell, or dropped from a file manager.
		[[ ! $value =~ ^\'(.*)\'$|^\"(.*)\"$ ]] || value=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
		[[ $value != \$HOME/* ]] || value=$HOME/${value#*/}
		;;
	memory)
		bytes=$(config_normalise memory "$value")
		((bytes <= $(host_memory))) || die "memory: this computer has only $(human_size "$(host_memory)")"
		;;
	esac
	save_answer "$1" "$value"
}

# ask KEY DEFAULT QUESTION [EXPLANATION...]
ask() {
	local key=$1 default=$2 question=$3 answer tries
	! is_answered "$key" || return 0
	if $ASSUME_YES; then
		save_answer "$key" "$default"
		return
	fi
	interactive || die 'setup has questions, and there is no terminal to ask them on' "take the defaults: $(typed_command setup --yes)"
	$QUESTIONS_BEGUN || note "Setting up box '$BOX'. Enter takes the answer in brackets."
	QUESTIONS_BEGUN=true
	(($# == 3)) || printf '\n%s%s%s\n' "$DIM" "$(printf '%s\n' "${@:4}")" "$PLAIN" >&2
	for ((tries = 0; tries < QUESTION_TRIES; tries++)); do
		# shellcheck disable=SC2162 # Tab completes a name with backslashes in it.
		read -e -p "$question [$default]: " answer || break
		save_typed_answer "$key" "${answer:-$default}" &
		if wait "$!"; then return; fi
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
	for name in $(harness_names); do
		if harness_is_agent "$name"; then agents+=${agents:+, }$name; else tools+=${tools:+, }$name; fi
	done
	echo "Agents: $agents. Tools: $tools."
}

# shellcheck disable=SC2088 # The config helper expands it.
ask_questions() {
	local share='~/aibox-share' harnesses=claude offer=false
	[[ $BOX == default ]] || share+=-$BOX
	! harness_exists vscode-server || harnesses+=,vscode-server
	is_answered network || offer=true
	config_load
	ask share "$share" 'Folder to share' \
		'The agent can read and change one folder, and nothing else of yours.' \
		"Give a project, a folder of projects, or 'none'. A missing folder is made."
	ask memory "$(suggested_memory)" 'Memory' 'The box takes memory and disk only as it uses them, up to these sizes.'
	ask cpus "${CONFIG[cpus]}" 'CPUs'
	ask disk "$(human_size "${CONFIG[disk]}")" 'Disk'
	ask harnesses "$harnesses" 'Install' \
		"$(harness_choices)" "Name some with commas between, or 'none'. More can be added later."
	ask network allowlist 'Network' \
		"'allowlist' reaches only the hosts that you allow, starting with apt and npm." \
		"'open' reaches the internet, but not your own network. 'none' reaches nothing."
	config_load
	if $offer; then
		use policy
		net_offer_presets
		config_load
	fi
}
