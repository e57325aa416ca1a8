# Running the user's command for a key, such as a password manager. It runs unconfined, and a guest's
# request sets it off, so nothing that a guest can write may choose what it executes.

use base/text share/user-env keys/store

KEY_COMMAND_SECONDS=60

# key_command_become COMMAND
key_command_become() {
	host_env_load_user_env
	user_env_become /usr/bin/timeout -k 2 "$KEY_COMMAND_SECONDS" /bin/sh -c "$1" </dev/null
}

# key_command_run COMMAND: sets SECRET to the first line that it prints, or fails.
key_command_run() {
	local output child status=0
	exec {output}< <(key_command_become "$1")
	child=$!
	read -r -n $((SECRET_MAX_BYTES + 1)) -t "$KEY_COMMAND_SECONDS" -u "$output" SECRET || true
	wait "$child" || status=$?
	exec {output}<&-
	SECRET=$(printf '%s\n' "$SECRET" | text_decode) || status=1
	[[ $status == 0 && $SECRET =~ ^[[:graph:]]+$ ]] && ((${#SECRET} <= SECRET_MAX_BYTES))
}
