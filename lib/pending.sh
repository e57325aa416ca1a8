# shellcheck shell=bash
# Settings that a running box takes up only at its next start. All need config_load.

BOOT_KEYS=(share mounts guest-only memory cpus disk accelerator claude)
PROVISION_KEYS=(packages harnesses ca-certs)

# pending_describe VARIABLE KEY: the key's whole value as one line.
pending_describe() {
	local index member text=${CONFIG[$2]-}
	for ((index = 0; index < ${CONFIG[$2.#]:-0}; index++)); do
		for member in '' .host .guest .writable; do text+=" ${CONFIG[$2.$index$member]-}"; done
	done
	for member in skills agents commands; do text+=" ${CONFIG[$2.$member]-}"; done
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

# pending_keys ARRAY
pending_keys() {
	local -n pending_found=$1
	local key line value
	local -A settled=()
	pending_found=()
	[[ -f $BOX_RUN/settled ]] || return 0
	while IFS= read -r line; do settled[${line%% *}]=${line#* }; done <"$BOX_RUN/settled"
	for key in "${BOOT_KEYS[@]}" "${PROVISION_KEYS[@]}"; do
		pending_describe value "$key"
		[[ $value == "${settled[$key]-}" ]] || pending_found+=("$key")
	done
}
