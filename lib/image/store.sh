# Base images: read-only, shared by boxes, each with its boot files and a manifest of sums.

use base/records

IMAGES_DIR=$DATA_DIR/images
declare -ga BOOT_FILES=(vmlinuz initrd modules.img)
# shellcheck disable=SC2034 # Read by the other libraries.
declare -gA DISTRO_SUITES=(['debian-13']=trixie ['debian-12']=bookworm ['ubuntu-24.04']=noble)
# Every system boots this one's kernel.
# shellcheck disable=SC2034
KERNEL_DISTRO=debian-13

# The only one that aibox runs on, and that of a manifest which names none.
IMAGE_ARCHITECTURE=x86_64

image_ids() {
	local folder
	for folder in "$IMAGES_DIR"/*/; do basename -- "$folder"; done
}

# image_is_whole FOLDER: whether the manifest of an image, or of a kernel, can be read.
image_is_whole() {
	jq -en 'input | type == "object"' "$1/manifest.json" &>/dev/null
}

# image_newest DISTRO: its ID, or failure when there is none that can be used. IDs end in the time at which they came here.
image_newest() {
	local folders=("$IMAGES_DIR/$1"-*) index
	for ((index = ${#folders[@]} - 1; index >= 0; index--)); do
		image_is_whole "${folders[index]}" || continue
		printf '%s\n' "${folders[index]##*/}"
		return 0
	done
	return 1
}

# image_require DISTRO
image_require() {
	image_newest "$1" >/dev/null || die 'there is no base image yet' 'build it: aibox setup image'
}

# image_warn_damaged [DISTRO]
image_warn_damaged() {
	local image
	for image in $(image_ids); do
		if [[ $image == "${1-}"* ]] && ! image_is_whole "$IMAGES_DIR/$image"; then
			warn "$(record_fault "$IMAGES_DIR/$image/manifest.json"), so no box can start from that image"
		fi
	done
}

# image_publish DISTRO: names IMAGES_DIR/.partial, which brings it into use, and prints its ID. Needs the lock "images".
image_publish() {
	local out=$IMAGES_DIR/.partial time=$EPOCHSECONDS image newest earlier=('' "$IMAGES_DIR/$1"-*)
	# It must sort last, even after the clock was set back.
	if [[ ${earlier[-1]} =~ ([0-9]{8})-(..)(..)(..)$ ]]; then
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
	local image=$1 folder=$2 report architecture facts
	local fix=("build a new image: aibox setup image --rebuild" "then move the box to it: $(box_command box reset)")
	[[ $image == "$IMAGES_DIR"/* ]] || fix=("remove that folder, then: $(box_command update kernel)")
	facts=$(jq -ern --arg ours "$IMAGE_ARCHITECTURE" 'input | objects | .architecture // $ours,
		((.boot.sha256? // {}) as $sums | $ARGS.positional[] | "\($sums[.]?)  \(.)")' "$image/manifest.json" --args "${BOOT_FILES[@]}" 2>/dev/null) ||
		die "$(record_fault "$image/manifest.json"), so the boot files cannot be checked" "${fix[@]}"
	architecture=${facts%%$'\n'*}
	[[ $architecture == "$IMAGE_ARCHITECTURE" ]] ||
		die "$image is for the architecture ${architecture:0:20}, and this computer is $IMAGE_ARCHITECTURE" "${fix[@]}"
	rm -rf -- "$folder"
	cp -RT --reflink=auto -- "$image/boot" "$folder" || die "cannot copy the boot files in $image" "${fix[@]}"
	report=$(cd "$folder" && sha256sum --check --strict --quiet <<<"${facts#*$'\n'}" 2>&1) ||
		die "refusing to boot: the boot files in $image/boot do not match their SHA-256 sums" "$report" "${fix[@]}"
}
