# Whether the box is locked, in "aibox status".

use settings/kinds runtime/markers

locked_status_json() {
	if box_is_locked; then printf '"locked":true'; else printf '"locked":false'; fi
}

locked_status_text() {
	box_is_locked || return 0
	if [[ $1 == stopped ]] || marker_is_set locked; then
		printf 'Locked\tyes: no sudo, and a read-only system\n'
	else
		printf 'Locked\tfrom its next boot; this one only sets its system up\n'
	fi
}
