# The settings "setup" and "dotfiles". services/guest/provision runs each script that it has not run yet.

use base/folders base/path-identity base/text settings/read share/mounts home/bring home/left-behind home/off-limits

# setup_script_obstacle VARIABLE FILE: why it cannot be run, or nothing.
setup_script_obstacle() {
	local script_writer
	off_limits_find_writer script_writer "$2"
	if [[ -n $script_writer ]]; then
		printf -v "$1" 'is reached through %s, where a guest can change it' "$script_writer"
	elif [[ ! -f $2 || ! -r $2 ]]; then
		printf -v "$1" 'is not a file that you can read'
	else
		printf -v "$1" ''
	fi
}

setup_script_require() {
	local obstacle
	setup_script_obstacle obstacle "$1"
	[[ -z $obstacle ]] || die "the set-up script $1 $obstacle" "keep it outside every share, and name it there: $(box_command config edit)"
}

# Dies unless each script of the loaded settings can be run.
setup_scripts_require() {
	local file files
	config_list files setup
	for file in "${files[@]}"; do setup_script_require "$file"; done
}

# setup_scripts_bring SETTINGS_FOLDER: setup.sums lists them in their order.
setup_scripts_bring() {
	local index files obstacle copy
	config_list files setup
	for index in "${!files[@]}"; do
		setup_script_obstacle obstacle "${files[index]}"
		[[ -z $obstacle ]] || continue
		copy=${files[index]##*/}
		copy=setup/$index/${copy//[^A-Za-z0-9._-]/_}
		mkdir -p -- "$1/${copy%/*}"
		text_decode <"${files[index]}" >"$1/$copy"
		chmod +x -- "$1/$copy"
		env -C "$1" sha256sum "$copy" >>"$1/setup.sums"
	done
}

# dotfile_require PATH: dies unless it may be listed.
dotfile_require() {
	local obstacle known
	path_within "$1" "$HOME" || die "$1 is not in your home, so it has no place in the guest's" "copy it once: $(box_command cp "$(quoted "$1")" box:PATH)"
	off_limits_find_obstacle obstacle "$1"
	secret_places_load
	for known in "${SECRET_PLACES[@]}"; do
		if [[ -z $obstacle && -e $known ]] && path_within "$known" "${RESOLVED[$1]}"; then obstacle="it holds $known, where logins or keys are kept"; fi
	done
	[[ -z $obstacle ]] || die "$1 cannot be one of the dotfiles: $obstacle" 'the guest can read all that it is given; name only plain settings files'
	[[ -e $1 ]] || die "there is no $1"
}

# dotfiles_bring SETTINGS_FOLDER
dotfiles_bring() {
	local file files
	config_list files dotfiles
	for file in "${files[@]}"; do
		if path_within "$file" "$HOME"; then
			bring "$1" "$file" "$GUEST_HOME/${file#"${HOME%/}"/}"
		else
			leave_behind "$1" "$file" 'it is not in your home'
		fi
	done
}
