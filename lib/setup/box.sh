# shellcheck shell=bash
#: Make the box's disks

use disk

box_step_done() {
	[[ -f $BOX_CONFIG ]] && disk_exists
}

box_step_run() {
	lock_box
	lock images 'the base images'
	disk_create
	unlock images
}
