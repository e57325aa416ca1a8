# shellcheck shell=bash
#: Install the systemd user units

use units

tunnel_step_done() {
	! have_user_systemd || { unit_is_current vm && unit_is_current tunnel; }
}

tunnel_step_run() {
	units_install || note '  There is no systemd user manager for this home, so the box uses plain background processes.'
}
