# shellcheck shell=bash
# A door is a host helper that the guest reaches through the link. lib/doors/NAME.sh defines,
# for the current box and after config_load:
#
#   NAME_configure  writes the helper's settings under BOX_RUN; a running helper follows at once
#   NAME_serve      becomes the helper (exec), in the foreground, until SIGTERM
#   NAME_forwards   prints one "GUEST_PORT HOST_SOCKET" line for each port it wants in the guest
#   NAME_wanted     optional: fails while the helper should not run. The tunnel asks at each tick, and
#                   its CONFIG is old, so look at what NAME_configure wrote

use settings/boxes settings/read

declare -ga DOORS=()
for door in "$AIBOX_ROOT"/lib/doors/*.sh; do
	door=${door##*/}
	DOORS+=("${door%.sh}")
	use "doors/${door%.sh}"
done
unset door

door_is_wanted() {
	! declare -F "$1_wanted" >/dev/null || "$1_wanted"
}

door_configure() {
	"$1_configure"
}

# One door's fault must not leave another with rules that the user has taken away.
doors_configure() {
	attempt_each door_configure "${DOORS[@]}"
}

# doors_forwards [served]: with "served", only those whose helper runs, and so has a socket to wait for.
# shellcheck disable=SC2120 # The argument is optional.
doors_forwards() {
	local door
	! box_is_sealed || return 0
	for door in "${DOORS[@]}"; do
		[[ ${1-} != served ]] || door_is_wanted "$door" || continue
		if ! box_is_task || [[ $door == proxy || $door == broker ]]; then "${door}_forwards"; fi
	done
}
