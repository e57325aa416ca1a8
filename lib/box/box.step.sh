#: Make the box's disks

use vm/disk vm/disk-record

box_step_done() {
	[[ -f $BOX_CONFIG ]] && disk_exists
}

box_step_run() {
	lock_box
	[[ -e $BOX_CONFIG ]] || write_file "$BOX_CONFIG" echo 'version: 1'
	lock images 'the base images'
	disk_create
	unlock images
}
