# shellcheck shell=bash disable=SC2034
# Where aibox keeps things. docs/architecture.md maps each folder.

[[ ${HOME-} == /* ]] || die "HOME is not set to a folder" "set it, for example: export HOME=~\$USER"

# The XDG specification says to ignore a relative path.
xdg_folder() {
	if [[ $2 == /* ]]; then printf -v "$1" '%s' "${2%/}"; else printf -v "$1" '%s' "${HOME%/}/$3"; fi
}
xdg_folder USER_CONFIG_DIR "${XDG_CONFIG_HOME-}" .config
xdg_folder USER_DATA_DIR "${XDG_DATA_HOME-}" .local/share
xdg_folder USER_STATE_DIR "${XDG_STATE_HOME-}" .local/state
use runtime/running
running_follow_folders

CONFIG_DIR=$USER_CONFIG_DIR/aibox
DATA_DIR=$USER_DATA_DIR/aibox
STATE_DIR=$USER_STATE_DIR/aibox
GLOBAL_CONFIG=$CONFIG_DIR/config.yaml

# A socket's path holds 107 bytes, and libvirt adds 60 of them to a box's folder.
# ssh and QEMU also read punctuation in one, so only a short and plain folder will do.
usable_runtime_folder() {
	[[ $1 =~ ^/[A-Za-z0-9_./-]{1,23}$ && -d $1 && -O $1 ]]
}
if usable_runtime_folder "${XDG_RUNTIME_DIR-}"; then
	RUN_DIR=${XDG_RUNTIME_DIR%/}/aibox
elif usable_runtime_folder "/run/user/$EUID"; then
	RUN_DIR=/run/user/$EUID/aibox
else
	RUN_DIR=/tmp/aibox-$EUID
fi

# Under /tmp anyone could have made the folder first, and would then own our sockets.
if [[ -L $RUN_DIR || (-e $RUN_DIR && ! -O $RUN_DIR) ]]; then
	die "the runtime folder $RUN_DIR is a link or belongs to another user" \
		"have it removed, or set XDG_RUNTIME_DIR to a folder of your own"
fi

BOX_NAME_FORM='^[a-z0-9][a-z0-9-]{0,39}$'

# box_paths NAME: points the BOX variables at that box, which need not exist.
box_paths() {
	[[ $1 =~ $BOX_NAME_FORM ]] ||
		usage_error "'$1' is not a box name: use 1 to 40 of a-z, 0-9 and '-', starting with a letter or digit"
	BOX=$1
	BOX_CONFIG=$CONFIG_DIR/boxes/$1.yaml
	BOX_DATA=$DATA_DIR/boxes/$1
	BOX_LOGS=$STATE_DIR/boxes/$1
	# Named by a hash to keep socket paths short, and to keep apart two homes of one user.
	local index code hash=2166136261
	for ((index = 0; index < ${#BOX_DATA}; index++)); do
		printf -v code '%d' "'${BOX_DATA:index:1}"
		hash=$((((hash ^ (code & 255)) * 16777619) & 0xffffffff))
	done
	printf -v BOX_RUN '%s/%08x' "$RUN_DIR" "$hash"
	box_follow_runtime
}

# A box that was started from cron or su has another runtime folder than a login gets, and must not look stopped.
box_follow_runtime() {
	local used
	[[ -f $BOX_DATA/runtime ]] && read -r used <"$BOX_DATA/runtime" || return 0
	[[ ! -O $used || -L $used || ! -O ${used%/*} || -L ${used%/*} ]] || BOX_RUN=$used
}

# A sealed box is for study: it has no doors, none of the settings that all boxes share, and only
# the read-only folders that this file lists. Nothing is installed in it.
box_is_sealed() {
	[[ -f ${BOX_DATA-/nonexistent}/sealed ]]
}

# A task's box has a copy of its project's settings, but whatever they say, no writable folder, no
# service and no door but the proxy and the broker.
box_is_task() {
	[[ -f ${BOX_DATA-/nonexistent}/task ]]
}

# helper NAME ARGUMENT...: runs the C helper aibox-NAME.
helper() {
	[[ -x $AIBOX_BIN/aibox-$1 ]] || die "the helper aibox-$1 is not built" "build it: $(quoted "$AIBOX_ROOT/setup.sh") helpers"
	"$AIBOX_BIN/aibox-$1" "${@:2}"
}
