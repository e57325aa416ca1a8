# Reading and changing settings. The schema and all parsing are in helpers/config.

use settings/harness-folders settings/kinds

declare -gA CONFIG=()

# config_command ARRAY: the helper's command line, with the names that this installation offers.
config_command() {
	local -n config_words=$1
	local name project harnesses='' presets=apt,npm
	for name in "${HARNESSES[@]}"; do
		harnesses+=${harnesses:+,}$name
		if harness_has "$name" hosts; then presets+=,$name; fi
	done
	for name in "$AIBOX_ROOT"/services/presets/*; do presets+=,${name##*/}; done
	[[ -x $AIBOX_BIN/aibox-config ]] || helper config
	# shellcheck disable=SC2034 # The caller's array.
	config_words=("$AIBOX_BIN/aibox-config" --harnesses "$harnesses" --presets "$presets" --folder "$CALLER_DIR")
	if box_gets job-settings && kind_read_job project _; then config_words+=(--machine "$CONFIG_DIR/boxes/$project.yaml"); fi
	kind_read_workspace _ project || return 0
	# Without that file, the workspace would have the default rules in the place of stricter ones.
	[[ -f $CONFIG_DIR/boxes/$project.yaml ]] || die "box '$BOX' is a workspace of box '$project', whose settings are missing" \
		"make that box again: aibox box create $project"
	config_words+=(--project "$CONFIG_DIR/boxes/$project.yaml")
}

# config_fail MESSAGE: dies with the helper's message, and with the way to the file that it names.
config_fail() {
	local name=${1#"$CONFIG_DIR/boxes/"}
	case $1 in
	*': aibox '*) die "$1" ;;
	"$GLOBAL_CONFIG":*) die "$1" "to open the file: aibox config edit --global" ;;
	"$CONFIG_DIR"/boxes/*.yaml:*) die "$1" "to open the file: aibox -b ${name%%.yaml:*} config edit" ;;
	*) die "${1:-the helper aibox-config ended without a result}" ;;
	esac
}

# config_helper ARGUMENT...: prints the helper's result, or dies with its message.
config_helper() {
	local command message
	config_command command
	{ message=$("${command[@]}" "$@" 2>&1 >&3); } 3>&1 || config_fail "$message"
	[[ -z $message ]] || warn "$message"
}

# config_load [GLOBAL_FILE BOX_FILE]: fills CONFIG, by default for the current box.
# shellcheck disable=SC2120 # Most callers want the default.
config_load() {
	local command entries index
	if (($# == 0)) && ! box_gets settings; then set -- ''; fi
	config_command command
	mapfile -d '' entries < <(exec "${command[@]}" pairs "${1-$GLOBAL_CONFIG}" "${2-${BOX_CONFIG-}}" 2>&1)
	((${#entries[@]} > 0)) || config_fail ''
	[[ ${entries[-1]} == end ]] || config_fail "${entries[-1]%$'\n'}"
	CONFIG=()
	for ((index = 1; index < ${#entries[@]}; index += 2)); do
		CONFIG[${entries[index - 1]}]=${entries[index]}
	done
}

# config_list ARRAY KEY: a list's values, a map's names, or the positions of a list of records.
config_list() {
	local -n config_items=$1
	local config_index config_count=${CONFIG[$2.#]-0}
	config_items=()
	for ((config_index = 0; config_index < config_count; config_index++)); do
		config_items+=("${CONFIG[$2.$config_index]}")
	done
}

# config_json [KEY]: the current box's settings, without the password of upstream-proxy.
config_json() {
	config_helper json "$GLOBAL_CONFIG" "${BOX_CONFIG-}" "$@"
}

# config_normalise KEY VALUE: one value or list item in canonical form. KEY may also be
# "duration" (gives seconds) or "size" (gives bytes).
config_normalise() {
	config_helper normalise "$1" "$2"
}

# NAME\0SHARE\0 for each box that has a share, even where its file has other faults.
config_shares() {
	local file name files=()
	for file in "$CONFIG_DIR"/boxes/*.yaml; do
		name=${file##*/}
		if [[ ${name%.yaml} =~ $BOX_NAME_FORM ]]; then files+=("$file"); fi
	done
	((${#files[@]} == 0)) || helper config shares "$GLOBAL_CONFIG" "${files[@]}"
}
