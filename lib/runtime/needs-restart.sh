# Settings that a running box does not take up at once. All need config_load.

use settings/read runtime/markers

BOOT_KEYS=(share mounts guest-only memory cpus disk accelerator claude)
PROVISION_KEYS=(packages harnesses ca-certs setup dotfiles)

# pending_describe VARIABLE KEY: the key's whole value as one line.
pending_describe() {
	local index member text=${CONFIG[$2]-}
	for ((index = 0; index < ${CONFIG[$2.#]:-0}; index++)); do
		for member in '' .host .guest .writable; do text+=" ${CONFIG[$2.$index$member]-}"; done
	done
	for member in skills agents commands; do text+=" ${CONFIG[$2.$member]-}"; done
	# Named only when off, so that a box which started before this key came is not told to restart.
	if [[ ${CONFIG[$2.rules]-} == false ]]; then text+=' no-rules'; fi
	printf -v "$1" '%q' "$text"
}

# pending_settle KEY...: notes that the box now runs with these settings.
pending_settle() {
	local key value
	for key; do
		pending_describe value "$key"
		printf '%s %s\n' "$key" "$value"
	done >>"$BOX_RUN/settled"
}

declare -gA SETTLED=()

pending_read() {
	local line
	SETTLED=()
	[[ -f $BOX_RUN/settled ]] || return 0
	while IFS= read -r line; do SETTLED[${line%% *}]=${line#* }; done <"$BOX_RUN/settled"
}

pending_is_settled() {
	local value
	pending_read
	pending_describe value "$1"
	[[ $value == "${SETTLED[$1]-}" ]]
}

# pending_in_force VARIABLE memory|cpus|disk: the number that the box runs with, or else the one in its settings.
pending_in_force() {
	pending_read
	if [[ ${SETTLED[$2]-} =~ ^[0-9]+ ]]; then printf -v "$1" '%s' "${BASH_REMATCH[0]}"; else printf -v "$1" '%s' "${CONFIG[$2]}"; fi
}

# pending_keys ARRAY KEY...: those that have changed since the box took them up.
pending_keys() {
	local -n pending_found=$1
	local key value
	pending_found=()
	pending_read
	for key in "${@:2}"; do
		pending_describe value "$key"
		[[ $value == "${SETTLED[$key]-$value}" ]] || pending_found+=("$key")
	done
}

# pending_boot_keys ARRAY: those that wait for a restart. A daemon that has proved its rules follows "hide" at once.
pending_boot_keys() {
	local -n pending_for_boot=$1
	pending_keys "$1" "${BOOT_KEYS[@]}"
	if ((${CONFIG['hide.#']:-0})) && marker_is_set ready && ! marker_is_set share-rules; then pending_for_boot+=(hide); fi
}

# Prints a line for each kind of change that waits.
pending_advice() {
	local keys names
	if [[ -f $BOX_RUN/settled ]] && ! marker_is_set layout; then
		echo "aibox was updated while this box ran, and only a restart completes that: $(box_command restart)"
	fi
	pending_boot_keys keys
	names=${keys[*]}
	[[ -z $names ]] || echo "Changes to ${names// /, } wait for a restart: $(box_command restart)"
	pending_keys keys "${PROVISION_KEYS[@]}"
	names=${keys[*]}
	[[ -z $names ]] || echo "Changes to ${names// /, } wait to be installed: $(box_command start)"
}
