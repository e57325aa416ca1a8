# shellcheck shell=bash
# Running the user's command for a key, such as a password manager. It runs unconfined, and a guest's
# request sets it off, so nothing that a guest can write may choose what it executes.

use box config host-env keys text vet

KEY_COMMAND_SECONDS=60

# key_command_path PATH: prints it without relative folders and those in a share, as an activated venv adds.
key_command_path() {
	local entries entry resolved folders=() folder kept='' OTHER_BOXES OTHER_FOLDERS
	BOX='' vet_load_other_boxes
	((${#OTHER_BOXES[@]} == 0)) ||
		mapfile -d '' folders < <(
			realpath -zms -- "${OTHER_FOLDERS[@]}"
			realpath -zm -- "${OTHER_FOLDERS[@]}"
		)
	IFS=: read -ra entries <<<"$1"
	for entry in "${entries[@]}"; do
		[[ $entry == /* ]] || continue
		resolved=$(realpath -m -- "$entry")
		for folder in "${folders[@]}"; do
			if path_within "$entry" "$folder" || path_within "$resolved" "$folder"; then continue 2; fi
		done
		kept+=${kept:+:}$entry
	done
	printf '%s\n' "${kept:-/usr/bin}"
}

# key_command_become COMMAND: with what the user's shell had, exported since a proxy's URL may hold a password.
key_command_become() {
	local name timeout
	host_env_load
	timeout=$(command -pv timeout)
	# shellcheck disable=SC2034 # Read by as_caller.
	CALLER_PATH=$(key_command_path "${HOST_ENV[PATH]-}")
	for name in "${!HOST_ENV[@]}"; do export "$name=${HOST_ENV[$name]}"; done
	cd / && as_caller "$timeout" -k 2 "$KEY_COMMAND_SECONDS" /bin/sh -c "$1" </dev/null
}

# key_command_run COMMAND: sets SECRET to the first line that it prints, or fails.
key_command_run() {
	local output child status=0
	exec {output}< <(key_command_become "$1")
	child=$!
	read -r -n $((SECRET_MAX_BYTES + 1)) -t "$KEY_COMMAND_SECONDS" -u "$output" SECRET || true
	wait "$child" || status=$?
	exec {output}<&-
	SECRET=${SECRET%$'\r'}
	SECRET=${SECRET#"$UTF8_BOM"}
	[[ $status == 0 && $SECRET =~ ^[[:graph:]]+$ ]] && ((${#SECRET} <= SECRET_MAX_BYTES))
}
