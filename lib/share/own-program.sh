# A program of the user's that a guest sets off, and that runs unconfined. Nothing that a guest can write may choose what
# it executes. ADVICE, in these functions, says what to do about a refusal.

use base/path-identity share/mounts share/safety

# own_program_writable_folders ARRAY: those of all boxes. The loaded settings count too, since they may not be in force yet.
own_program_writable_folders() {
	local -n writable_folders=$1
	mapfile -d '' writable_folders < <(mounts_load && mounts_print_writable && print_all_writable_folders && printf 'end\0')
	[[ ${writable_folders[*]: -1} == end ]] || die 'cannot tell which folders the boxes can write' 'check the settings: aibox config check'
	unset 'writable_folders[-1]'
}

# own_program_refuse_reach FILE WORDS ADVICE: dies if a box could change or redirect the file.
own_program_refuse_reach() {
	local folder folders
	own_program_writable_folders folders
	for folder in "${folders[@]}"; do
		if folder_steers "$folder" "$1" || folder_holds "$folder" "$1"; then
			die "$2 is reached through $folder, where a guest can change it" "$3"
		fi
	done
}

# own_program_refuse_interpreter FILE WORDS ADVICE: a script's may be that of a project's Python environment.
own_program_refuse_interpreter() {
	local line='' word words
	{ read -r -n 256 line <"$1"; } 2>/dev/null || true
	[[ $line == '#!'* ]] || return 0
	read -ra words <<<"${line:2}"
	for word in "${words[@]}"; do
		if [[ $word == /* ]]; then own_program_refuse_reach "$word" "$word, which runs $2," "$3"; fi
	done
}
