# Which kernel a box boots: its image's, or a newer one that the host fetched. Each is a folder with
# boot/ and manifest.json. In BOX_DATA a fetched one moves through three names:
#
#   kernel.next    waits for the next start
#   kernel.trial   is being booted for the first time, and is dropped if that boot never finishes
#   kernel         has booted

use base/records base/versions image/store

# kernel_version FOLDER
kernel_version() {
	jq -ern 'input.boot.package_version' "$1/manifest.json" 2>/dev/null || echo 0-unknown
}

# kernel_is_usable FOLDER: whether there is a fetched kernel there, with a manifest that can be read.
kernel_is_usable() {
	[[ -d $1 ]] || return 1
	image_is_whole "$1" && return 0
	warn "$(record_fault "$1/manifest.json"), so that kernel is not used" "to fetch it again: $(box_command update kernel)"
	return 1
}

# kernel_in_use VARIABLE IMAGE: the folder of the newest kernel that is known to boot.
kernel_in_use() {
	local kernel_folder=$IMAGES_DIR/$2
	if kernel_is_usable "$BOX_DATA/kernel" &&
		version_is_newer "$(kernel_version "$BOX_DATA/kernel")" "$(kernel_version "$kernel_folder")"; then
		kernel_folder=$BOX_DATA/kernel
	fi
	printf -v "$1" '%s' "$kernel_folder"
}

# kernel_choose VARIABLE IMAGE: the folder to boot from now.
kernel_choose() {
	local kernel_known
	kernel_in_use kernel_known "$2"
	if [[ -d $BOX_DATA/kernel.trial ]]; then
		warn "the last start, with a new kernel, did not finish, so the box is back on $(kernel_version "$kernel_known")" \
			"to try the new one again: $(box_command update kernel)"
		rm -rf -- "$BOX_DATA/kernel.trial"
	fi
	if kernel_is_usable "$BOX_DATA/kernel.next"; then
		# A reset may have brought a newer one since.
		if version_is_newer "$(kernel_version "$BOX_DATA/kernel.next")" "$(kernel_version "$kernel_known")"; then
			mv -T -- "$BOX_DATA/kernel.next" "$BOX_DATA/kernel.trial"
			kernel_known=$BOX_DATA/kernel.trial
		else
			rm -rf -- "$BOX_DATA/kernel.next"
		fi
	fi
	printf -v "$1" '%s' "$kernel_known"
}

# For when the guest has come up.
kernel_confirm() {
	[[ -d $BOX_DATA/kernel.trial ]] || return 0
	rm -rf -- "$BOX_DATA/kernel"
	mv -T -- "$BOX_DATA/kernel.trial" "$BOX_DATA/kernel"
}

# kernel_offer FOLDER: a fetched kernel, for the box's next start. Boxes share its files through hard links.
kernel_offer() {
	rm -rf -- "$BOX_DATA"/kernel.{partial,next}
	cp -RTl -- "$1" "$BOX_DATA/kernel.partial" 2>/dev/null || cp -RTf -- "$1" "$BOX_DATA/kernel.partial"
	sync -f -- "$BOX_DATA/kernel.partial"
	mv -T -- "$BOX_DATA/kernel.partial" "$BOX_DATA/kernel.next"
}
