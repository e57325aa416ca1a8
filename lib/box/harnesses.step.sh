#: Install the chosen harnesses in the box

use settings/read box/add-harness box/lifecycle

harnesses_step_done() {
	local wanted
	config_list wanted harnesses
	((${#wanted[@]} == 0)) || harnesses_installed "${wanted[@]}"
}

harnesses_step_run() {
	box_start
	box_provision
}
