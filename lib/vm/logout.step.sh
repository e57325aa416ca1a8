#: Give boxes time to shut down at logout

use vm/logout install/as-root setup/steps

logout_step_done() {
	if logout_is_hasty; then step_declined logout; fi
}

# A box works without it, so a failure does not end the setup.
logout_step_run() {
	# shellcheck disable=SC2034 # The limit itself shows whether it worked.
	local status
	if ! logout_is_hasty; then
		note '  This host sets no limit that is known to be too short.'
		return
	fi
	note "  At logout and shutdown this host kills your services after $(logout_limit), which can cut a box's power." \
		"  systemd's default is 2 minutes. With that, a service of yours that hangs can delay a shutdown as long."
	root_show "$(logout_fix_command)"
	step_confirm logout 'Allow 2 minutes?' || return 0
	attempt status root_run 'Raising the limit' "$(logout_fix_command)"
	if logout_is_hasty; then
		warn "the limit is still $(logout_limit)" "see what sets it: systemctl cat user@$EUID.service" \
			"try again: $(typed_command setup logout)"
	fi
}
