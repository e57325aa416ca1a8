# Keeps the guest's cache of shared files within virtiofsd's descriptors (helpers/guest-trim).

use vm/guest-units

# What systemd gives a unit. The daemon may run in one, where a higher limit of this shell does not apply.
TRIM_HIGHEST_LIMIT=524288

trim_guest_root() {
	local limit
	limit=$(ulimit -H -n)
	[[ $limit != unlimited ]] && ((limit < TRIM_HIGHEST_LIMIT)) || limit=$TRIM_HIGHEST_LIMIT
	guest_add_helper "$1" trim
	guest_early_unit "$1" aibox-trim 'Forgetting shared files before the host runs out of descriptors' \
		"ExecStart=/run/aibox/bin/aibox-guest-trim $limit" Nice=-15 'RestartPreventExitStatus=1 2'
}
