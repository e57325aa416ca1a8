#: Make the box's SSH keys

use vm/link

ssh_key_step_done() {
	link_has_keys
}

ssh_key_step_run() {
	lock_box
	link_make_keys
}
