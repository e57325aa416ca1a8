# Booting a box, under its lock: check, write the runtime folder, hand over to the supervisors, wait.

use base/free-space base/parts base/progress settings/host-env settings/kinds settings/read runtime/markers
use runtime/needs-restart runtime/running runtime/supervisors share/mounts share/pins share/safety share/warnings
use image/kernel image/store vm/accelerator vm/disk vm/disk-record vm/domain vm/health vm/libvirt vm/link vm/logout
use vm/room vm/sandbox vm/signs-of-progress vm/state guard/scan box/doors box/forwards box/guest-files box/guest-settings
use box/lock-system box/provision share/hide share/journal share/secrets

# For the copy of the boot files, and what a guest writes as it starts.
BOOT_NEEDS_BYTES=$((200 << 20))
BOOT_LOOK_SECONDS=20
BOOT_LIMIT_SECONDS=1800

# Changes nothing but the MOUNT arrays and ACCELERATOR.
boot_check_settings() {
	local index
	if [[ -d $BOX_DATA ]]; then require_free_space "$BOX_DATA" "$BOOT_NEEDS_BYTES" 'a start' "$(box_command start)"; fi
	mounts_load
	vet_mounts existing
	# What a feature adds by itself is left out when unsafe, and does not keep the box from starting.
	index=${#MOUNT_HOSTS[@]}
	parts_call guest mounts
	if ((index == 0 && ${#MOUNT_HOSTS[@]})); then vet_load_other_boxes; fi
	while ((index < ${#MOUNT_HOSTS[@]})); do
		if (vet_mount existing "$index") 2>/dev/null; then
			index=$((index + 1))
		else
			warn "${MOUNT_HOSTS[index]} is left out, since it is not safe to mount"
			mounts_drop "$index"
		fi
	done
	box_gets settings || mounts_load_file "$(kind_sealed_mounts_file)"
	accelerator_choose
}

boot_check() {
	boot_check_settings
	disk_create
	disk_require_files
	disk_refuse_shrinking
}

# What the share's daemon needs.
boot_write_share() {
	if disk_is_locked; then marker_set locked; fi
	mounts_save
	journal_begin
	pins_save
	guest_files_begin
	# The settings are loaded anew, since the user may have removed a rule while the checks ran.
	(
		config_load
		hide_write_list
	)
}

# boot_write_guest KERNEL_FOLDER DOOR...: what the guest, the link and those doors read.
boot_write_guest() {
	link_make_keys
	host_env_capture
	link_write_config
	guest_files_write "$(jq -r .boot.release "$1/manifest.json")"
	(
		config_load
		guest_settings_write
		attempt_each door_configure "${@:2}"
	)
	guest_files_finish
}

# boot_prepare [COMMAND...]: the command starts the VM's supervisor. It is run as early as can be, so that libvirt starts
# while the domain is written, and the guest's kernel while its files are. Each waits for what it needs.
boot_prepare() {
	local image kernel staging
	image=$(disk_image)
	kernel_choose kernel "$image"
	lock_live_settings
	# The boot files are copied and checked in the background, since their sums take as long as all the rest.
	image_stage_boot_files "$kernel" "$BOX_DATA/boot" &
	staging=$!
	trap wait EXIT
	# The runtime folder starts empty, although a change of settings may have written there since the stop.
	rm -rf -- "$BOX_RUN"
	mkdir -p -- "$BOX_RUN" "$BOX_LOGS"
	process_record preparer "$BASHPID"
	marker_set preparing
	marker_set layout
	echo "$BOX_RUN" >"$BOX_DATA/runtime"
	echo "$ACCELERATOR" >"$BOX_RUN/accelerator"
	running_save_folders
	sandbox_choose
	boot_write_share
	"$@"
	domain_write "$ACCELERATOR"
	pending_settle "${BOOT_KEYS[@]}"
	# The guard has to know the share as it was before any code of the guest's ran. The subshell keeps the MOUNT arrays,
	# which the guard would replace by the settings' folders alone.
	(guard_baseline)
	wait "$staging"
	marker_set may-launch
	[[ ${CONFIG[disk]} == "$(disk_size)" ]] || marker_set grow-to "${CONFIG[disk]}"
	boot_write_guest "$kernel" "${DOORS[@]}"
	marker_clear preparing
	unlock_live_settings
}

boot_start_supervisor() {
	supervisor_choose
	supervisor_start vm
}

# Each log then tells of one boot, and the one before it is kept.
boot_rotate_logs() {
	local log
	for log in "$BOX_LOGS"/{console,vm}.log "$(virt_qemu_log)"; do
		if [[ -s $log ]]; then mv -f -- "$log" "$log.1"; fi
	done
}

# boot_fail [--guest|--silent] CAUSE LOG...: ends the VM, and shows the end of each log. --guest is for a fault on the guest's
# disk, and --silent for a guest that gave no cause, whose disk may be sound.
boot_fail() {
	local log ends=() ways=()
	[[ $1 != --silent ]] || ways=("first try again: $(box_command start)")
	if [[ $1 == --guest || $1 == --silent ]]; then
		health_ways_back ways
		shift
	fi
	progress_clear
	vm_stop --force
	for log in "${@:2}"; do
		if [[ -s $log ]]; then ends+=("$(tail -n 12 -- "$log" | tr -d '\0\r' | cut -c 1-200)"); fi
	done
	die "box '$BOX' did not start: $1" "${ends[@]}" "the whole logs: $(box_command logs)" "${ways[@]}"
}

boot_look_for_failure() {
	local cause
	if marker_is_set failure; then
		boot_fail "$(marker_text failure)" "$BOX_LOGS/vm.log"
	elif cause=$(grep -asm 1 -oE "(aibox: boot failed: |$HEALTH_CRASH_WORDS).{0,200}" "$BOX_LOGS/console.log"); then
		cause=${cause#aibox: boot failed: }
		cause=${cause%$'\r'}
		if [[ $cause == 'cannot mount a shared folder' ]]; then boot_fail "$cause" "$BOX_LOGS/console.log"; fi
		boot_fail --guest "$cause" "$BOX_LOGS/console.log"
	elif [[ -e $BOX_RUN/fault.link ]] && health_fault_kind cause; then
		boot_fail --guest "$(health_fault_text "$cause")"
	elif grep -qsE 'KVM internal error|KVM: entry failed' "$(virt_qemu_log)"; then
		boot_fail "KVM does not work on this host; use emulation: $(box_command config set accelerator emulation)"
	elif process_gone vm && process_gone qemu; then
		boot_fail 'the VM ended' "$BOX_LOGS"/{vm,console}.log
	fi
}

# boot_await COMMAND...: a guest that shows progress gets LINK_BOOT_SECONDS again, up to BOOT_LIMIT_SECONDS.
boot_await() {
	# shellcheck disable=SC2034 # The clock is read by wait_on.
	local started=$SECONDS clock=0 waited=0 deadline=$LINK_BOOT_SECONDS signs earlier=''
	until wait_on clock 1 "$@"; do
		boot_look_for_failure
		if ((++waited % BOOT_LOOK_SECONDS == 0)); then
			signs=$(signs_of_progress)
			[[ $signs == "$earlier" ]] || deadline=$((waited + LINK_BOOT_SECONDS))
			earlier=$signs
		fi
		((waited < deadline && waited < BOOT_LIMIT_SECONDS)) ||
			boot_fail --silent "the guest did not answer in $((waited / 60)) minutes" "$BOX_LOGS"/{console,tunnel}.log
		progress_show "Starting box '$BOX' ($((SECONDS - started)) s)"
	done
	progress_clear
}

boot_launched() {
	process_alive qemu && ! marker_is_set grow-to
}

# Waits for the link, and provisions. If provisioning fails the box keeps running, so that the user can look into it.
boot_finish() {
	boot_await link_is_up
	kernel_confirm
	if lock_system_is_due; then
		lock_system
		boot_afresh --again
		return
	fi
	marker_set ready
	# The tunnel only logs a busy port; this tells the user.
	forwards_sync
	if box_gets settings; then box_run_provisioner; fi
}

# boot_afresh [--again]: --again is for the second boot of one start.
boot_afresh() {
	local status
	logout_warn_after_kill
	vm_stop
	boot_check
	room_require
	[[ -z $ACCELERATOR_NOTICE || ${1-} == --again ]] || note "$ACCELERATOR_NOTICE"
	boot_rotate_logs
	attempt status boot_prepare boot_start_supervisor
	if ((status != 0)); then
		vm_stop --force
		exit "$status"
	fi
	sandbox_warn
	share_hints
	secrets_tell_once
	boot_await boot_launched
	room_release_own
	marker_is_set share-rules || warn "the share's daemon keeps no journal, so undo and review count every change as the box's" \
		"see why: $(box_command logs vm)"
	supervisor_start tunnel
	boot_finish
}
