# Making a box without the questions of setup, for "aibox box create" and "aibox run".

use settings/read vm/disk-record box/change-settings setup/answers setup/offer-presets setup/steps

# box_create SHARE: makes the current box with the settings of all boxes. Running it again completes an interrupted one.
box_create() {
	steps_complete "${SETUP_HOST_STEPS[@]}"
	lock_box
	if [[ -e $BOX_CONFIG ]] && disk_has_record; then die "there is already a box '$BOX'" "see the boxes: aibox box list"; fi
	share_check "$1"
	[[ -e $BOX_CONFIG && $1 == none ]] || config_change --planned "$BOX_CONFIG" set share "$1"
	answers_inherit
	config_load
	steps_complete share
	net_offer_presets
	config_load
	steps_complete image box ssh-key
	unlock "box-$BOX"
}
