#: aibox config show [--json]
#: aibox config get KEY [--json]
#: aibox config set KEY VALUE
#: aibox config unset KEY
#: aibox config add KEY VALUE
#: aibox config remove KEY VALUE
#: aibox config edit
#: aibox config check [FILE] [--json]
#:
#: Show and change the settings of a box, or of all boxes.
#:
#:   --global   work on the settings that all boxes start from
#:   --json     print JSON, with sizes in bytes
#:
#: 'show' and 'get' print what is in force, defaults included. 'add' and 'remove'
#: work on lists. 'edit' opens a copy in $VISUAL or $EDITOR and saves it once it is
#: valid. 'check FILE' reads that file over the defaults, and needs no box.
#:
#:   aibox config set memory 8G
#:   aibox config add packages postgresql-client
#:   aibox config add mounts '{host: ~/notes, writable: true}'
#:   aibox config set --global providers.anthropic.daily-tokens 5M

use base/options settings/boxes settings/read runtime/running history/begin

# shellcheck disable=SC2034 # Read by action_read.
declare -gA CONFIG_ACTIONS=(
	[show]='--global,--json 0 0'
	[get]='--global,--json 1 1 a key'
	[set]='--global 2 2 a key and a value'
	[unset]='--global 1 1 a key'
	[add]='--global 2 2 a key and a value'
	[remove]='--global 2 2 a key and a value'
	[edit]='--global 0 0'
	[check]='--global,--json 0 1 a file'
)

cmd_config() {
	local global format=text
	options_read '--global --json NEGATIVE' "$@"
	action_read CONFIG_ACTIONS show
	set -- "${OPERANDS[@]}"
	global=${OPTIONS['--global']-false}
	if has_option --json; then format=json; fi
	if [[ $ACTION == check && $# == 1 ]]; then
		config_check_file "$1" "$global" "$format"
		return
	fi
	local file=$GLOBAL_CONFIG box_file=
	if ! $global; then
		box_select
		file=$BOX_CONFIG box_file=$BOX_CONFIG
	fi
	case $ACTION in
	show | get) config_helper "$format" "$GLOBAL_CONFIG" "$box_file" "$@" ;;
	check) config_check_current "$box_file" "$format" ;;
	*) config_update "$file" "$ACTION" "$@" ;;
	esac
}

config_check_file() {
	local file global=$2 format=$3 files
	caller_path file "$1"
	[[ -e $file ]] || die "there is no file '$1'"
	files=('' "$file")
	if $global || [[ $file -ef $GLOBAL_CONFIG ]]; then files=("$file" ''); fi
	config_report_valid "$format" "${files[@]}"
}

config_check_current() {
	use box/change-settings
	[[ -z $1 ]] || config_check_box "$GLOBAL_CONFIG" "$1"
	config_report_valid "$2" "$GLOBAL_CONFIG" "$1"
}

# config_report_valid FORMAT GLOBAL_FILE BOX_FILE
config_report_valid() {
	if [[ $1 == json ]]; then
		config_helper json "$2" "$3"
	else
		config_load "$2" "$3"
		note "${3:-$2} is valid."
	fi
}

config_update() {
	local folders=
	use box/change-settings
	[[ $1 == "$GLOBAL_CONFIG" ]] || folders=$(config_describe_folders)
	if [[ $2 == edit ]]; then
		use box/settings-editor
		config_edit "$1"
	else
		config_change "$@"
	fi
	use box/apply-settings
	local name
	if [[ $1 != "$GLOBAL_CONFIG" ]]; then
		config_follow_folders "$folders"
		live_apply
		config_note_pending "$BOX"
		return
	fi
	live_apply_all
	for name in $(box_names); do (config_note_pending "$name"); done
}

# The settings may be faulty before a change, which is often the reason for it.
config_describe_folders() {
	[[ -d $BOX_DATA/guard || -d $BOX_DATA/history ]] || return 0
	use share/mounts
	(config_load && mounts_load && mounts_print_writable | tr '\0' '\n') 2>/dev/null || echo unknown
}

# config_follow_folders EARLIER: the next command would follow a move too, but now is when the user should hear of it.
config_follow_folders() {
	if [[ $(config_describe_folders) == "$1" ]]; then return 0; fi
	use guard/scan
	config_load
	if [[ -d $BOX_DATA/history ]] && ! vm_running; then
		history_begin
		history_end
	fi
	if [[ -d $BOX_DATA/guard ]]; then guard_notice; fi
}

config_note_pending() {
	use runtime/needs-restart
	box_paths "$1"
	[[ -f $BOX_RUN/settled ]] || return 0
	config_load
	pending_advice >&2
}
