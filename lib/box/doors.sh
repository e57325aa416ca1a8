# A door is a helper on the host that serves a running box, most often by answering the guest through the link. Its part,
# lib/FOLDER/NAME.door.sh, has some of these hooks, which are called after config_load:
#
#   configure   writes the helper's settings under BOX_RUN; a running helper follows at once
#   serve       becomes the helper (exec), in the foreground, until SIGTERM
#   forwards    prints one "GUEST_PORT HOST_SOCKET" line for each port that it wants in the guest
#   wanted      fails while the helper should not run. The tunnel asks at each tick, with a CONFIG that may be old,
#               so this hook looks at what "configure" wrote

use base/parts settings/kinds

declare -ga DOORS=()
part_names DOORS door

# The SSH master could reach any door that listens, forwarded or not, so one that this kind of box lacks must not run.
door_is_wanted() {
	box_gets "door-$1" && part_has door "$1" serve && part_call door "$1" wanted
}

door_configure() {
	if box_gets "door-$1"; then part_call door "$1" configure; fi
}

# One door's fault must not leave another with rules that the user has taken away.
doors_configure() {
	attempt_each door_configure "${DOORS[@]}"
}

# doors_forwards [served]: with "served", only those whose helper runs, and so has a socket to wait for.
# shellcheck disable=SC2120 # The argument is optional.
doors_forwards() {
	local door
	for door in "${DOORS[@]}"; do
		if [[ ${1-} == served ]] && ! door_is_wanted "$door"; then continue; fi
		if box_gets "door-$door"; then part_call door "$door" forwards; fi
	done
}
