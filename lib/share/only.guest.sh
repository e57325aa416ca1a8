# The share's guest-only folders (helpers/guest-only). A change to the list takes a restart.

use settings/read share/mounts vm/guest-units

ONLY_STORE=/var/lib/aibox/guest-only

# only_existing NAME...: found here, where a walk is quick. No link is followed, and no file is read.
only_existing() {
	local name tests=()
	for name; do tests+=(-o -name "$name"); done
	# A folder that cannot be entered is just as closed to the guest.
	find -P "${CONFIG[share]}/" -mindepth 1 -type d \( \( "${tests[@]:1}" \) -prune -printf '%P\0' -o -name .git -prune \) \
		2>/dev/null || true
}

# The guest's init runs the helper if it finds these settings.
only_guest_root() {
	local names
	config_list names guest-only
	has_share && ((${#names[@]} > 0)) || return 0
	guest_add_helper "$1" only
	{
		printf '%s\0' 'aibox guest-only v1' "${CONFIG[share]}" "$ONLY_STORE" "${names[@]}" ''
		only_existing "${names[@]}"
		printf '\0'
	} >"$1/run/aibox/guest-only"
}
