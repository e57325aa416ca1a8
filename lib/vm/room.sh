# Whether the host has the memory for one more VM. A guest takes memory only as it uses it, so what each running box,
# workspace and task has yet to take counts as gone. Needs config_load.
#
# Until its VM runs, a box that was let in has a booking: BOX_DATA/booking holds the bytes, for as long as the process in
# booking.pid lives.

use base/free-space settings/kinds settings/read

ROOM_FIGURES=

# room_granted VARIABLE: the memory of the current box, or 0 if it neither runs nor has a booking.
room_granted() {
	local room_text=''
	if process_alive "$BOX_DATA/booking"; then
		{ read -r room_text <"$BOX_DATA/booking"; } 2>/dev/null || true
	elif process_alive qemu; then
		{ IFS= read -rd '' room_text <"$BOX_RUN/domain.xml"; } 2>/dev/null || true
		room_text=${room_text#*"<memory unit='bytes'>"}
	fi
	printf -v "$1" '%d' "$((10#0${room_text%%[!0-9]*}))"
}

# Prints the bytes that the other VMs may still take, and their names.
room_survey() (
	local own=$BOX data granted taken pid promised=0 names=()
	for data in "$DATA_DIR"/boxes/*; do
		[[ ${data##*/} != "$own" && (-e $data/booking.pid || -e $data/running) ]] || continue
		box_paths "${data##*/}"
		room_granted granted
		((granted > 0)) || continue
		taken=0 names+=("$BOX")
		if process_id pid qemu; then proc_bytes taken "/proc/$pid/status" VmRSS; fi
		((taken >= granted)) || promised=$((promised + granted - taken))
	done
	echo "$promised ${names[*]}"
)

# Books the current box's memory for this process, or fails with the reason in ROOM_FIGURES. A VM that is alone always
# fits, since nothing could make more room for it.
room_book() {
	local free survey promised others status=0
	lock memory "the host's memory"
	survey=$(room_survey)
	read -r promised others <<<"$survey"
	proc_bytes free /proc/meminfo MemAvailable
	if [[ -z $others ]] || ((free - promised >= CONFIG['memory'])); then
		echo "${CONFIG[memory]}" >"$BOX_DATA/booking"
		process_record "$BOX_DATA/booking" "$BASHPID"
	else
		status=1
		ROOM_FIGURES="it needs $(human_size "${CONFIG[memory]}") of memory, $(human_size "$free") is free, and the running"
		ROOM_FIGURES+=" boxes (${others// /, }) may still take $(human_size "$promised")"
	fi
	unlock memory
	return "$status"
}

room_release() {
	rm -f -- "$BOX_DATA"/booking{,.pid}
}

# A task's booking is its worker's, and lasts until the task ends.
room_release_own() {
	local pid
	if process_id pid "$BOX_DATA/booking" && ((pid == BASHPID)); then room_release; fi
}

# For a start: dies if the box does not fit, unless it is of a kind that may start all the same.
room_require() {
	local ways
	if process_alive "$BOX_DATA/booking" || room_book; then return 0; fi
	ways=('stop one of them: aibox -b NAME shutdown' "or give this one less: $(box_command config set memory SIZE)")
	box_gets overcommit || die "box '$BOX' does not fit: $ROOM_FIGURES" "${ways[@]}"
	warn "box '$BOX' may not fit: $ROOM_FIGURES" "${ways[@]}"
	if interactive && ! confirm 'Start it all the same?' yes; then die 'nothing was started'; fi
}
