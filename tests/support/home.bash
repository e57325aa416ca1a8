# shellcheck shell=bash
# What the host hands a box of the user's own setup, with no VM. It ends up in ~/given.

load ../support/common

# Runs the parts of lib/home, as at a start. ~/mounted lists the folders that the box would get.
hand_over() {
	rm -rf "$HOME/given"
	mkdir "$HOME/given"
	GIT_CONFIG_NOSYSTEM=1 in_library 'home/claude.guest home/git.guest home/home.guest' 'config_load; mkdir -p "$BOX_RUN"
		mounts_load; claude_guest_mounts; mounts_save
		for part in claude git home; do "${part}_guest_settings" "$HOME/given"; done
		printf "%s\n" "${MOUNT_GUESTS[@]}" >"$HOME/mounted"'
}

left_behind() {
	[[ ! -e $HOME/given/left-behind ]] || cat "$HOME/given/left-behind"
}

# The guest's paths of the files that are brought.
brought() {
	[[ ! -e $HOME/given/files.sums ]] || cut -c 68- "$HOME/given/files.sums"
}

# given_file PATH [LINE...]
given_file() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}
