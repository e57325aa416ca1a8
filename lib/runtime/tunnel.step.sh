#: Install the systemd user units

use runtime/supervisors

tunnel_step_done() {
	if have_user_systemd; then unit_is_current vm && unit_is_current tunnel; fi
}

tunnel_step_run() {
	units_install
	if units_are_ours; then
		tunnel_unit_enable
	else
		note '  You have no systemd user manager, so the box uses background processes.'
	fi
}
