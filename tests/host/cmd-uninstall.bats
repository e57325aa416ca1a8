#!/usr/bin/env bats
# aibox uninstall, with a stand-in for a task's VM. tests/root/runtime-units.bats has it under systemd.

load ../support/task

setup_file() { given_stand_in_install; }
setup() { given_project; }
teardown() { remove_project; }

files_at_home() {
	(cd "$HOME" && find . ! -type d -exec cksum {} + | sort)
}

@test "uninstall asks, ends a running task, and leaves only what is the user's" {
	mkdir -p "$HOME"/{.ssh,.config/systemd/user/default.target.wants}
	echo 'Host mine' >"$HOME/.ssh/config"
	echo mine | tee "$HOME/.config/aibox/company.pem" >"$HOME/.config/systemd/user/other.service"
	before=$(files_at_home | grep -v -e aibox/boxes -e share/aibox -e state/aibox)
	aibox setup box path --yes
	aibox ssh-config --install --yes
	aibox net allow --global --for 1h example.org
	aibox config set --global cpus 1
	in_library runtime/supervisors 'unit_text vm >"$UNITS_DIR/aibox-vm@.service"; ln -s ../gone "$UNITS_DIR/default.target.wants/aibox-tunnel@old.service"'
	folder=$(aibox task --detach 'touch ~/begun; sleep 600' 3>&-)
	eventually 120 test -e "$HOME/.local/share/aibox/boxes/task-${folder##*/}/home/begun"
	runner=$(task_pid "$folder" runner)

	run -1 aibox uninstall
	contains "$output" "not fetched: ${folder##*/}"
	task_is "$folder" running
	aibox uninstall --yes
	equals "$(files_at_home)" "$before"
	equals "$(ls -A "$XDG_RUNTIME_DIR")" ''
	eventually 30 bash -c "! grep -qs task /proc/$runner/cmdline"
	aibox uninstall
	equals "$(files_at_home)" "$before"
}

@test "a share inside aibox's own folders stops it, and another program's link is kept" {
	mkdir -p "$HOME"/.local/{bin,state/aibox/work}
	ln -s /bin/true "$HOME/.local/bin/aibox"
	given_box_config edited "mounts: [{host: $HOME/.local/state/aibox/work, writable: true}]"
	run -1 aibox uninstall --yes
	contains "$output" "box 'edited' shares"
	[[ -d $HOME/.local/state/aibox/work && -f $HOME/.config/aibox/boxes/default.yaml ]]
	given_box_config edited 'not: valid'
	aibox uninstall --yes
	equals "$(find "$HOME" -name aibox)" "$HOME/.local/bin/aibox"
}
