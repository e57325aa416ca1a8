# shellcheck shell=bash
# Setup's questions. Each answer is saved in the box's file at once, and a key that a file has is not asked for.

use box config harness vet

QUESTION_TRIES=5

is_answered() {
	local given
	given=$(config_helper given "$GLOBAL_CONFIG" "$BOX_CONFIG") || exit
	[[ $'\n'$given$'\n' == *$'\n'"$1"$'\n'* ]]
}

# save_answer KEY TEXT. The share is made by a later step.
save_answer() {
	local value=$2 names
	if [[ $1 == harnesses ]]; then
		[[ $value != none ]] || value=
		read -ra names <<<"${value//,/ }"
		value=$(IFS=, && echo "[${names[*]}]")
	fi
	VET_MAY_BE_MISSING=true config_change "$BOX_CONFIG" set "$1" "$value"
}

# ask KEY DEFAULT QUESTION [EXPLANATION...]
ask() {
	local key=$1 default=$2 question=$3 answer tries
	! is_answered "$key" || return 0
	if $ASSUME_YES; then
		save_answer "$key" "$default"
		return
	fi
	interactive || die "setup has questions, and there is no terminal to ask them on" "take the defaults: aibox setup --yes"
	(($# == 3)) || printf '\n%s%s%s\n' "$DIM" "$(printf '%s\n' "${@:4}")" "$PLAIN" >&2
	for ((tries = 0; tries < QUESTION_TRIES; tries++)); do
		read -e -r -p "$question [$default]: " answer || die 'setup was stopped' 'go on where it stopped: aibox setup'
		save_answer "$key" "${answer:-$default}" &
		if wait "$!"; then return; fi
	done
	die 'setup was stopped' 'go on where it stopped: aibox setup'
}

# Half of the host's memory, up to the default.
suggested_memory() {
	local kilobytes gigabytes default=${CONFIG[memory]}
	read -r _ kilobytes _ </proc/meminfo
	gigabytes=$(((kilobytes + (1 << 19)) >> 21))
	((gigabytes >= 1)) || gigabytes=1
	((gigabytes << 30 < default)) || gigabytes=$((default >> 30))
	echo "${gigabytes}G"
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
		"Give a project, a folder of projects, or 'none'."
	ask memory "$(suggested_memory)" 'Memory' 'The box takes memory and disk only as it uses them, up to these sizes.'
	ask cpus "${CONFIG[cpus]}" 'CPUs'
	ask disk "$(human_size "${CONFIG[disk]}")" 'Disk'
	ask harnesses "$harnesses" 'Install' \
		"Agents and tools: $(harness_names | paste -sd ' ')." "Name some with commas between, or 'none'. More can be added later."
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
