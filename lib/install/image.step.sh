#: Build the base image

use base/options settings/read image/store vm/disk-record install/image-build install/image-prune

image_step_done() {
	image_newest "${CONFIG[distro]}" >/dev/null
}

image_step_run() {
	lock images 'the base images'
	if has_option --rebuild || ! image_step_done; then
		note '  This downloads and installs a whole system, which takes some minutes.'
		image_build
		image_prune
		if disk_has_record; then note "  Boxes keep their old image until: $(box_command box reset)"; fi
	else
		note '  There is one already. For a new one: aibox setup image --rebuild'
	fi
	unlock images
}
