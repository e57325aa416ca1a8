# Adding a harness to a box that exists.

use base/progress settings/harness settings/kinds settings/read vm/link box/apply-settings box/change-settings box/lifecycle
use box/provision

# harnesses_installed NAME...: asks the running box.
harnesses_installed() {
	local name script=true
	for name; do script+=" && test -e /opt/aibox/$name/current"; done
	link_is_up && link_run 30 "$script" </dev/null >/dev/null 2>&1
}

# harness_add NAME: lists it in the box's settings and installs it.
harness_add() {
	local name=$1 status
	config_load
	box_start
	if box_is_locked && ! harnesses_installed "$name"; then provision_refuse_locked "$name cannot be installed in it"; fi
	if harness_is_wanted "$name"; then
		box_provision
	else
		config_change "$BOX_CONFIG" add harnesses "$name"
		attempt status harness_install_added
		if ((status != 0)); then
			# Left in the settings, it would be tried again at every start.
			config_change "$BOX_CONFIG" remove harnesses "$name"
			live_apply
			die "$name was not added to box '$BOX'" "try again: $(box_command setup "$name")"
		fi
		config_load
	fi
	harnesses_installed "$name" || harness_install "$name"
	note "$name is installed in box '$BOX'."
	if harness_is_agent "$name"; then note "Start it: $(box_command run "$name")"; fi
}

harness_install_added() {
	config_load
	live_apply
	box_provision
}

# harness_install NAME: for a harness that was installed once, and deleted inside the box since.
harness_install() {
	run_logged "Installing $1" "$BOX_LOGS/provision.log" "$(box_command setup "$1")" \
		link_run 3600 "sudo /aibox/services/$1/install"
}
