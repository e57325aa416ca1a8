# shellcheck shell=bash
# Base images: read-only, shared by boxes, each with its boot files and a manifest of sums.

use box lines

IMAGES_DIR=$DATA_DIR/images
declare -ga BOOT_FILES=(vmlinuz initrd modules.img)
# shellcheck disable=SC2034 # Read by the other libraries.
declare -gA DISTRO_SUITES=(['debian-13']=trixie ['debian-12']=bookworm ['ubuntu-24.04']=noble)
# Every system boots this one's kernel.
# shellcheck disable=SC2034
KERNEL_DISTRO=debian-13

# image_newest DISTRO: its ID, or failure when there is none. IDs end in the time at which they came here.
image_newest() {
	local manifests=("$IMAGES_DIR/$1"-*/manifest.json)
	((${#manifests[@]})) || return 1
	local folder=${manifests[-1]%/*}
	printf '%s\n' "${folder##*/}"
}

# image_publish DISTRO: names IMAGES_DIR/.partial, which brings it into use, and prints its ID. Needs the lock "images".
image_publish() {
	local out=$IMAGES_DIR/.partial time=$EPOCHSECONDS image newest
	# It must sort last, even after the clock was set back.
	if newest=$(image_newest "$1") && [[ $newest =~ ([0-9]{8})-(..)(..)(..)$ ]]; then
		newest=$(date -u +%s -d "${BASH_REMATCH[1]} ${BASH_REMATCH[2]}:${BASH_REMATCH[3]}:${BASH_REMATCH[4]}")
		((time > newest)) || time=$((newest + 1))
	fi
	image=$1-$(date -u -d "@$time" +%Y%m%d-%H%M%S)
	chmod 400 "$out/disk.qcow2" "$out"/boot/*
	sync -- "$out/disk.qcow2" "$out"/boot/*
	mv -T -- "$out" "$IMAGES_DIR/$image"
	printf '%s\n' "$image"
}

# image_stage_boot_files SOURCE FOLDER: from an image's folder or a kernel's. Copies them, then checks the copy, which is what boots.
image_stage_boot_files() {
	local image=$1 folder=$2 report
	local fix=("build a new image: aibox setup image --rebuild" "then move the box to it: $(box_command box reset)")
	[[ $image == "$IMAGES_DIR"/* ]] || fix=("remove that folder, then: $(box_command update kernel)")
	rm -rf -- "$folder"
	cp -RT --reflink=auto -- "$image/boot" "$folder" || die "cannot copy the boot files in $image" "${fix[@]}"
	report=$(jq -r '.boot.sha256 as $sums | $ARGS.positional[] | "\($sums[.])  \(.)"' \
		"$image/manifest.json" --args "${BOOT_FILES[@]}" | (cd "$folder" && sha256sum --check --strict --quiet 2>&1)) ||
		die "refusing to boot: the boot files in $image/boot do not match their SHA-256 sums" "$report" "${fix[@]}"
}

# Removes each image that is not the newest of its kind and that no box's layers stand on. Needs the lock "images".
image_prune() {
	local manifest image used='' disks=("$DATA_DIR"/boxes/*/disk.json)
	# If one box cannot be read, any image may be in use.
	((${#disks[@]} == 0)) || used=$(jq -r '.layers[].image' "${disks[@]}" 2>/dev/null) || return 0
	for manifest in "$IMAGES_DIR"/*/manifest.json; do
		image=${manifest%/*}
		image=${image##*/}
		if has_line "$used" "$image" || [[ $image == "$(image_newest "${image%-*-*}")" ]]; then continue; fi
		rm -rf -- "$IMAGES_DIR/.partial"
		mv -T -- "$IMAGES_DIR/$image" "$IMAGES_DIR/.partial"
		rm -rf -- "$IMAGES_DIR/.partial"
	done
}
