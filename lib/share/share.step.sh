#: Make the shared folder

use settings/read share/mounts share/safety

share_step_done() {
	[[ -f $BOX_CONFIG ]] || return 1
	if has_share; then [[ -d ${CONFIG[share]} ]]; fi
}

share_step_run() {
	mounts_load
	vet_mounts planned
	if has_share && [[ ! -e ${CONFIG[share]} ]]; then
		(umask "$CALLER_UMASK" && mkdir -p -- "${CONFIG[share]}") ||
			die "cannot make ${CONFIG[share]}" 'choose another: aibox setup --share DIR'
	fi
	vet_mounts existing
}
