#: aibox hide list [--global] [--json]
#: aibox hide add NAME... [--global]
#: aibox hide remove NAME... [--global]
#:
#: Keep files in the shared folders out of a box's sight.
#:
#:   --global   work on the list of all boxes
#:
#: A NAME is a file's or a folder's, and matches at any depth and in any case. It
#: may be a glob, and one that starts with '!' is an exception. Not even root in
#: the box can read, change or make such a file. A change takes effect at once.
#:
#:   aibox hide add .env '.env.*' '!.env.example'
#:   aibox hide add '*.p12' --global

use base/options settings/boxes settings/kinds settings/read runtime/needs-restart share/hide box/apply-settings
use box/change-settings

# shellcheck disable=SC2034 # Read by action_read.
declare -gA HIDE_ACTIONS=(
	[list]='--global,--json 0 0'
	[add]='--global 1 1000 a name, such as .env'
	[remove]='--global 1 1000 a name, such as .env'
)

cmd_hide() {
	local box_file='' name
	options_read '--global --json' "$@"
	action_read HIDE_ACTIONS
	if ! has_option --global; then
		box_select
		box_file=$BOX_CONFIG
	fi
	if [[ $ACTION == list ]]; then
		hide_list "$box_file"
		return
	fi
	config_change "${box_file:-$GLOBAL_CONFIG}" "$ACTION" hide "$(hide_as_list "${OPERANDS[@]}")"
	if has_option --global; then
		live_apply_all
		for name in $(box_names); do (box_paths "$name" && hide_report_change); done
	else
		live_apply
		hide_report_change
	fi
}

# hide_list BOX_FILE: with '' for the file, the list of all boxes.
hide_list() {
	local names
	config_load "$GLOBAL_CONFIG" "$1"
	config_list names hide
	if has_option --json; then
		hide_as_list "${names[@]}"
	elif ((${#names[@]} > 0)); then
		printf '%s\n' "${names[@]}"
	elif [[ -n $1 ]]; then
		note "Nothing is hidden from box '$BOX'. Hide a name: $(box_command hide add NAME)"
	else
		note 'No name is hidden from all boxes. Hide one: aibox hide add NAME --global'
	fi
}

hide_report_change() {
	local excepted keys
	box_gets own-listing || return 0
	config_load
	pending_boot_keys keys
	if [[ " ${keys[*]} " == *' hide '* ]]; then
		warn "box '$BOX' hides nothing until it is restarted: $(box_command restart)"
	fi
	[[ $ACTION == add ]] || return 0
	mapfile -d '' excepted < <(printf '%s\0' "${OPERANDS[@]}" | grep -zv '[][!*?\]' | helper hide shown <(hide_print_list))
	((${#excepted[@]} == 0)) || warn "box '$BOX' still sees ${excepted[*]}, since an entry with '!' makes an exception" "see them: $(box_command hide list)"
	hide_warn_of_tracked "${OPERANDS[@]}"
}
