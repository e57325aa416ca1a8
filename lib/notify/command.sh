# The setting "notify-command". The program runs unconfined, and a guest sets it off, so nothing that a guest can write
# may choose what it executes.

use base/path-identity share/mounts share/safety share/user-env

NOTIFY_COMMAND_SECONDS=30

# notify_command_refuse_reach FILE WORDS: dies if a box could change or redirect the file. The loaded settings count
# too, since they may not be in force yet.
notify_command_refuse_reach() {
	local folder folders
	mapfile -d '' folders < <(mounts_load && mounts_print_writable && print_all_writable_folders && printf 'end\0')
	[[ ${folders[*]: -1} == end ]] || die 'cannot tell which folders the boxes can write' 'check the settings: aibox config check'
	unset 'folders[-1]'
	for folder in "${folders[@]}"; do
		if folder_steers "$folder" "$1" || folder_holds "$folder" "$1"; then
			die "$2 is reached through $folder, where a guest can change it" \
				'keep it outside every share, and name it there: aibox config set --global notify-command PATH'
		fi
	done
}

# notify_command_require FILE: dies unless it may be run.
notify_command_require() {
	local line='' word words
	notify_command_refuse_reach "$1" "the notify-command $1"
	[[ -f $1 && -x $1 ]] || die "the notify-command $1 is not a program that you can run" \
		'name one file, with no arguments, and make it executable: chmod +x FILE'
	# A script's interpreter may be that of a project's Python environment.
	{ read -r -n 256 line <"$1"; } 2>/dev/null || true
	[[ $line == '#!'* ]] || return 0
	read -ra words <<<"${line:2}"
	for word in "${words[@]}"; do
		if [[ $word == /* ]]; then notify_command_refuse_reach "$word" "$word, which runs the notify-command $1,"; fi
	done
}

# notify_command_become FILE TITLE BODY NAME=VALUE...: checked at each use, since shares and links change.
notify_command_become() {
	local entry
	notify_command_require "$1"
	host_env_load_user_env
	for entry in "${@:4}"; do user_env_set "${entry%%=*}" "${entry#*=}"; done
	# What it prints may hold a token of the user's, so that stays out of the log.
	user_env_become /usr/bin/timeout -k 2 "$NOTIFY_COMMAND_SECONDS" "${@:1:3}" </dev/null &>/dev/null
}
