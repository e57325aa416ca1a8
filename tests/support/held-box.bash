# shellcheck shell=bash
# A box that was started up to the point of its boot, with a QEMU that has its disk open and runs no guest.

source "${BASH_SOURCE[0]%/*}/image.bash"
source "${BASH_SOURCE[0]%/*}/namespace.bash"

# Sets QEMU to its process, and BOX_RUN and BOX_DATA to the box's folders.
# shellcheck disable=SC2034 # Read by the tests.
given_held_box() {
	aibox box create default --share work
	BOX_DATA=$(in_library '' 'echo "$BOX_DATA"')
	in_library box/boot 'config_load; boot_check; boot_prepare; echo process >"$BOX_RUN/supervisor"; marker_set ready'
	BOX_RUN=$(<"$BOX_DATA/runtime")
	start qemu-system-x86_64 -name guest=aibox-default,debug-threads=on -machine none -nodefaults -display none \
		-drive "if=none,format=qcow2,file=$BOX_DATA/state.qcow2"
	QEMU=$!
	in_library runtime/running 'process_record qemu "$1"; running_save_records' "$QEMU"
	eventually 20 "$AIBOX_ROOT/build/bin/aibox-locked" "$BOX_DATA/state.qcow2"
}

box_state() {
	aibox status --json | jq -r .state
}
