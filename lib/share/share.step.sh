# shellcheck shell=bash
#: Make the shared folder

use base/folders share/safety

# share_check TEXT: dies unless it is a folder or can be made, so that this shows before an image is built.
share_check() {
	local share existing
	share=$(config_normalise share "$1") || exit
	[[ $share == /* ]] || return 0
	nearest_existing existing "$share"
	[[ -d $existing ]] || die "$existing is a file, and the share must be a folder" 'choose another folder'
	[[ $existing == "$share" || -w $existing ]] || die "cannot make $share: you may not write in $existing" 'choose another folder'
}

share_step_done() {
	[[ -f $BOX_CONFIG ]] && { ! has_share || [[ -d ${CONFIG[share]} ]]; }
}

share_step_run() {
	mounts_load
	VET_MAY_BE_MISSING=true vet_mounts
	if has_share && [[ ! -e ${CONFIG[share]} ]]; then
		(umask "$CALLER_UMASK" && mkdir -p -- "${CONFIG[share]}") ||
			die "cannot make ${CONFIG[share]}" 'choose another: aibox setup --share DIR'
	fi
	vet_mounts
}
