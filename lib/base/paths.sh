# shellcheck disable=SC2034
# Where aibox keeps things. docs/architecture.md maps each folder.

[[ ${HOME-} == /* ]] || die "HOME is not set to a folder" "set it, for example: export HOME=~\$USER"

# The XDG specification says to ignore a relative path.
xdg_folder() {
	if [[ $2 == /* ]]; then printf -v "$1" '%s' "${2%/}"; else printf -v "$1" '%s' "${HOME%/}/$3"; fi
}
xdg_folder USER_CONFIG_DIR "${XDG_CONFIG_HOME-}" .config
xdg_folder USER_DATA_DIR "${XDG_DATA_HOME-}" .local/share
xdg_folder USER_STATE_DIR "${XDG_STATE_HOME-}" .local/state
USUAL_DATA_HOME=${HOME%/}/.local/share
# The running box whose folders this command uses in the place of the caller's, if any.
FOLLOWED_BOX=

# A shell with other XDG variables would see other disks, keys and locks, and take a running box for a stopped one. So
# while a box runs, every command uses the folders that it was started with (lib/runtime/running.sh records them).
paths_follow_running_box() {
	local other=$USUAL_DATA_HOME pointer=$USER_CONFIG_DIR/aibox/.data-home record folders
	if [[ -s $pointer ]]; then IFS= read -rd '' other <"$pointer" || true; fi
	for record in {"$USER_DATA_DIR","$other"}/aibox/boxes/*/running; do
		{ mapfile -d '' folders <"$record/folders"; } 2>/dev/null || continue
		[[ ${#folders[@]} == 3 && ${folders[0]} -ef $USER_CONFIG_DIR && ${folders[1]} -ef ${record%/aibox/boxes/*} ]] || continue
		process_alive "$record/qemu" || process_alive "$record/vm" || continue
		if [[ ! ${folders[1]} -ef $USER_DATA_DIR || ! ${folders[2]} -ef $USER_STATE_DIR ]]; then
			record=${record%/running}
			FOLLOWED_BOX=${record##*/}
		fi
		USER_DATA_DIR=${folders[1]} USER_STATE_DIR=${folders[2]}
		return 0
	done
}
paths_follow_running_box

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

# Under /tmp another user could have made the folder first, and would then control our sockets.
if [[ -L $RUN_DIR || (-e $RUN_DIR && ! -O $RUN_DIR) ]]; then
	die "the runtime folder $RUN_DIR is a link or belongs to another user" \
		"have it removed, or set XDG_RUNTIME_DIR to a folder of your own"
fi

# The box that the user named, with -b or AIBOX_BOX, if any.
NAMED_BOX=${CALLER_ENV[AIBOX_BOX]-}
# The workspace that the user named, with -w, if any.
NAMED_WORKSPACE=
BOX_NAME_FORM='^[a-z0-9][a-z0-9-]{0,39}$'

# box_name_as_chosen NAME: as if the user had given it with -b.
box_name_as_chosen() {
	NAMED_BOX=$1
}

# workspace_name_as_chosen NAME: as if the user had given it with -w.
workspace_name_as_chosen() {
	[[ -n $1 ]] || usage_error "-w needs a workspace's name, and was given an empty word"
	NAMED_WORKSPACE=$1
}

# box_paths NAME: points the BOX variables at that box, which need not exist.
box_paths() {
	[[ $1 =~ $BOX_NAME_FORM ]] ||
		usage_error "'$1' is not a box name: use 1 to 40 of a-z, 0-9 and '-', starting with a letter or digit"
	BOX=$1
	BOX_CONFIG=$CONFIG_DIR/boxes/$1.yaml
	BOX_DATA=$DATA_DIR/boxes/$1
	BOX_LOGS=$STATE_DIR/boxes/$1
	# The runtime folder is named by a hash of BOX_DATA (FNV-1a). That keeps socket paths short, and keeps apart two
	# homes of one user.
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

# helper NAME ARGUMENT...: runs the C helper aibox-NAME.
helper() {
	[[ -x $AIBOX_BIN/aibox-$1 ]] || die "the helper aibox-$1 is not built" "build it: $(quoted "$AIBOX_ROOT/setup.sh") helpers"
	"$AIBOX_BIN/aibox-$1" "${@:2}"
}

paths_warn_if_followed() {
	[[ -n $FOLLOWED_BOX ]] || return 0
	warn "box '$FOLLOWED_BOX' was started with other XDG folders, which aibox uses until it stops:" \
		"XDG_DATA_HOME=$(quoted "$USER_DATA_DIR") XDG_STATE_HOME=$(quoted "$USER_STATE_DIR")"
	FOLLOWED_BOX=
}

# box_command WORD...: the aibox command line for the current box, to suggest to the user.
box_command() {
	if [[ $BOX == default && -z ${NAMED_BOX-} ]]; then
		printf 'aibox %s' "$*"
	else
		printf 'aibox -b %s %s' "$BOX" "$*"
	fi
}

# print_file_names FORM PATH...: the last part of each path that has that form, one a line.
print_file_names() {
	local path
	for path in "${@:2}"; do
		if [[ ${path##*/} =~ $1 ]]; then printf '%s\n' "${path##*/}"; fi
	done
}

box_names() {
	local files=("$CONFIG_DIR"/boxes/*.yaml)
	print_file_names "$BOX_NAME_FORM" "${files[@]%.yaml}"
}

# The boxes that have data, with those whose settings are lost. Such a box may still be running.
box_names_with_data() {
	print_file_names "$BOX_NAME_FORM" "$DATA_DIR"/boxes/*
}
