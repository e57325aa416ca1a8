# shellcheck shell=bash
# Features plug in by adding a file: lib/KIND/NAME.sh defines functions named NAME_HOOK.

# parts_list ARRAY KIND HOOK: loads the files of that kind, and gives the functions that they have for the hook.
parts_list() {
	local -n parts_functions=$1
	local part
	parts_functions=()
	for part in "$AIBOX_ROOT/lib/$2"/*.sh; do
		part=${part##*/}
		use "$2/${part%.sh}"
		part=${part%.sh}_$3
		if declare -F "${part//-/_}" >/dev/null; then parts_functions+=("${part//-/_}"); fi
	done
}

# parts_call KIND HOOK [ARGUMENT...]
parts_call() {
	local parts_function parts_found
	parts_list parts_found "$1" "$2"
	for parts_function in "${parts_found[@]}"; do "$parts_function" "${@:3}"; done
}
