# What is installed, and what is available. All that a guest says of it is checked, and only ever shown.

use base/versions settings/boxes image/kernel vm/disk-record vm/link

GUEST_VERSIONS_SECONDS=900

declare -gA INSTALLED=() AVAILABLE=()

# updates_choose_boxes ARRAY ALL: every box, or the one that the command means.
updates_choose_boxes() {
	if $2; then
		mapfile -t "$1" < <(lasting_box_names)
	else
		box_select
		mapfile -t "$1" <<<"$BOX"
	fi
}

updates_forget() {
	INSTALLED=() AVAILABLE=() OS_PACKAGES=''
}

# updates_ask_guest [--installed] TARGET...: fills INSTALLED and AVAILABLE, which stay empty for "unknown", and
# sets OS_PACKAGES. INSTALLED is "-" for a harness that is not there.
# shellcheck disable=SC2034 # Read by the callers.
updates_ask_guest() {
	local target have newest packages answer
	updates_forget
	mkdir -p -- "$BOX_LOGS"
	answer=$(link_run "$GUEST_VERSIONS_SECONDS" "/aibox/services/guest/versions $*" </dev/null \
		2> >(head -c 65536 | printable_stream >"$BOX_LOGS/versions.log") | head -c 65536 | tr -d '\0') || true
	while read -r target have newest packages; do
		[[ $target =~ ^[a-z0-9-]+$ && " $* " == *" $target "* ]] || continue
		if [[ $have == - || $have =~ $VERSION_FORM ]]; then INSTALLED[$target]=$have; fi
		if [[ $newest =~ $VERSION_FORM ]]; then AVAILABLE[$target]=$newest; fi
		if [[ $target == os && $packages =~ ^(0|[1-9][0-9]{0,5})$ ]]; then OS_PACKAGES=$packages; fi
	done <<<"$answer"
}

# updates_kernel: sets KERNEL_INSTALLED, and KERNEL_WAITING if a newer one waits for a restart.
# shellcheck disable=SC2034 # Read by the callers.
updates_kernel() {
	local folder
	KERNEL_INSTALLED='' KERNEL_WAITING=''
	disk_exists || return 0
	kernel_in_use folder "$(disk_image)"
	KERNEL_INSTALLED=$(kernel_version "$folder")
	if [[ -d $BOX_DATA/kernel.next ]]; then KERNEL_WAITING=$(kernel_version "$BOX_DATA/kernel.next"); fi
}
