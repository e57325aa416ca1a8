# Making a box without the questions of setup, for "aibox box" and "aibox run".

use settings/read vm/disk-record box/change-settings box/lifecycle setup/answers setup/offers setup/steps

box_refuse_name() {
	die "there is already a box '$BOX'" "see the boxes: aibox box list"
}

# box_make_or_remove SHARE COMMAND...: the command makes the current box, whose name must be free. If it fails, nothing
# is left behind.
box_make_or_remove() {
	local status
	steps_complete "${SETUP_HOST_STEPS[@]}"
	lock_box
	if [[ -e $BOX_CONFIG || -e $BOX_DATA ]]; then box_refuse_name; fi
	share_check "$1"
	# Ctrl-C ends only the attempt, so that what it has made is removed.
	trap : INT
	attempt status "${@:2}"
	trap - INT
	if ((status != 0)); then
		box_delete
		exit "$status"
	fi
}

# Makes what the current box's settings call for.
box_complete() {
	config_load
	steps_complete share image box ssh-key
	offer_to_hide_secrets
	unlock "box-$BOX"
}

# box_create SHARE [--for-agent]: makes the current box with the settings of all boxes. Running it again completes an
# interrupted one.
box_create() {
	steps_complete "${SETUP_HOST_STEPS[@]}"
	lock_box
	if [[ -e $BOX_CONFIG ]] && disk_has_record; then box_refuse_name; fi
	share_check "$1"
	[[ -e $BOX_CONFIG && $1 == none ]] || config_change --planned "$BOX_CONFIG" set share "$1"
	answers_inherit
	config_load
	steps_complete share
	offers_make "${@:2}"
	box_complete
}
