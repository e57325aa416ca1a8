# What a box does not get of the user's own setup. The list is /aibox/settings/left-behind, and each line is told once.

use settings/kinds

# leave_behind SETTINGS_FOLDER WHAT WHY
leave_behind() {
	local what=${2/#"$HOME"\//'~/'}
	printf '%s: %s\n' "${what//$'\n'/?}" "${3//$'\n'/?}" >>"$1/left-behind"
}

left_behind_tell() {
	local list=$BOX_RUN/guest/settings/left-behind told=$BOX_DATA/left-behind.told news
	[[ -s $list ]] && box_gets long-life || return 0
	: >>"$told"
	news=$(grep -vxFf "$told" -- "$list") || return 0
	note "Of your own setup, box '$BOX' does not get:" "$news"
	printf '%s\n' "$news" >>"$told"
}
