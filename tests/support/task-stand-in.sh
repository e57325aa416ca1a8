# shellcheck shell=bash
# Added to the end of a copy of lib/box/lifecycle.sh, it puts a folder and a sleeping process in the place of
# a fork's VM, and BOX_DATA/home/clone in that of its clone.
# The guest's own script still runs. Two files in the home steer it:
#
#   no-boot       the box fails to start
#   forged        what the guest hands over instead of its bundle

box_start() {
	[[ ! -e $HOME/no-boot ]] || die "box '$BOX' did not start: the VM ended"
	if vm_running; then return 0; fi
	use vm/disk vm/room
	config_load
	room_require
	disk_create
	mkdir -p "$BOX_RUN/tunnel" "$BOX_DATA/home"
	use settings/host-env
	host_env_capture
	(close_inherited_descriptors && exec sleep 120) &>/dev/null &
	process_record qemu $!
	process_record tunnel/master $!
	marker_set link.up
	mkdir -p "$BOX_DATA/running"
	echo "<memory unit='bytes'>${CONFIG[memory]}</memory>" >"$BOX_RUN/domain.xml"
	room_release_own
}

vm_ask_to_power_off() {
	process_stop qemu
}

link_run() {
	local script=${2#*; } folder
	if clone_read _ folder; then shell_words folder "$folder" && script=${script/"$folder"/clone}; fi
	vm_running || return 255
	if [[ $script == *"'pack'"* && -e $HOME/forged ]]; then
		[[ $script != *task-session* ]] || printf '%s\0' 0 '' '' '' ''
		cat "$HOME/forged"
		return
	fi
	env GIT_CONFIG_GLOBAL="$HOME/.gitconfig" HOME="$BOX_DATA/home" timeout "$1" bash -c "${script/\/aibox/$AIBOX_ROOT}"
}
