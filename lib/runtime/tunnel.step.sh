# shellcheck shell=bash
#: Install the systemd user units

use runtime/supervisors

tunnel_step_done() {
	! have_user_systemd || { unit_is_current vm && unit_is_current tunnel; }
}

tunnel_step_run() {
	units_install
	if units_are_ours; then
		tunnel_unit_enable
	else
		note '  You have no systemd user manager, so the box uses background processes.'
	fi
}

tunnel_unit_is_enabled() {
	[[ -L $UNITS_DIR/default.target.wants/aibox-tunnel@$BOX.service ]]
}

tunnel_unit_enable() {
	units_install
	units_are_ours || die 'there is no systemd user manager for this home' "the tunnel still starts with the box: $(box_command start)"
	user_systemctl --quiet enable "aibox-tunnel@$BOX.service" ||
		die "systemd could not enable aibox-tunnel@$BOX" "see why: systemctl --user status aibox-tunnel@$BOX"
}

# A running box keeps its link.
tunnel_unit_disable() {
	rm -f -- "$UNITS_DIR/default.target.wants/aibox-tunnel@$BOX.service"
	units_are_ours || return 0
	user_systemctl daemon-reload
	process_alive tunnel || user_systemctl stop "aibox-tunnel@$BOX.service" 2>/dev/null || true
}
