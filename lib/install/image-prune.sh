# Removing the base images that nothing needs any more.

use base/lines image/store vm/disk-record

# The images that are not the newest of their kind and that no box stands on, one a line.
image_unused() {
	local image data used=''
	# If a box's disk cannot be read, any image may be in use.
	for data in "$DATA_DIR"/boxes/*; do used+=$'\n'$(disk_images_of "$data") || return 0; done
	for image in $(image_ids); do
		has_line "$used" "$image" || [[ $image == "$(image_newest "${image%-*-*}")" ]] || printf '%s\n' "$image"
	done
}

# One rename takes it out of use, however the removal ends. Needs the lock "images".
image_remove() {
	rm -rf -- "$IMAGES_DIR/.partial"
	mv -T -- "$IMAGES_DIR/$1" "$IMAGES_DIR/.partial"
	rm -rf -- "$IMAGES_DIR/.partial"
}

# An image with a damaged manifest stays, since it may be the newest. Needs the lock "images".
image_prune() {
	local image
	for image in $(image_unused); do
		if image_is_whole "$IMAGES_DIR/$image"; then image_remove "$image"; fi
	done
}
