# shellcheck shell=bash
# A revert, a restore or an undo that was interrupted stays in sight until it is finished or taken back.

use json

snapshot_status_json() {
	local text=
	[[ ! -f $BOX_DATA/history/unfinished ]] || text=$(<"$BOX_DATA/history/unfinished")
	json_members unfinished "${text//$'\n'/; }"
}

snapshot_status_text() {
	local text
	[[ -f $BOX_DATA/history/unfinished ]] || return 0
	text=$(<"$BOX_DATA/history/unfinished")
	printf 'Unfinished\t%s\n' "${text//$'\n'/; }"
}
