# shellcheck disable=SC2034
# Whether a box has the IDE bridge. Needs config_load.

use settings/kinds settings/read share/mounts

IDE_GUEST_PORT=3131
IDE_LOCK_FOLDER=$HOME/.claude/ide

# The bridge serves the share that the box started with, so a change of share stops it until a restart.
ide_is_on() {
	local guest
	[[ ${CONFIG[ide]} == true && -f $BOX_RUN/mounts ]] && has_share && box_gets door-ide || return 1
	{ IFS= read -rd '' _ && IFS= read -rd '' guest; } <"$BOX_RUN/mounts" && [[ $guest == "${CONFIG[share]}" ]]
}
