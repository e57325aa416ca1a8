# For the commands that stop a box and start it again: restart_check, restart_stop, their own work, restart_finish.
# A box that could not start again is left running, and one that was stopped comes back whatever the work's outcome.

use settings/read runtime/running share/user-env image/kernel image/store vm/disk vm/disk-layers vm/disk-record
use vm/health vm/link vm/sandbox vm/state guard/scan box/boot box/doors box/lifecycle

RESTART_IS_OWED=false
# Without one of these a guest gets no link, and so could not be repaired after a restart.
GUEST_BOOT_PROGRAMS=(/usr/sbin/sshd /usr/lib/systemd/systemd /usr/sbin/aibox-init /usr/bin/{sh,bash,mount,cp,setpriv,xargs})
GUEST_LACKS_STATUS=100

# restart_try_machine: a QEMU with no guest and no disk shows whether this host can run a machine of that size.
restart_try_machine() {
	local said options=(-accel kvm -cpu host)
	# The box's unit may have KVM while this process has not.
	[[ $ACCELERATOR == kvm && -w /dev/kvm ]] || options=(-accel tcg -cpu max)
	said=$(timeout 60 qemu-system-x86_64 -S -nodefaults -no-user-config -display none -monitor stdio "${options[@]}" \
		-machine pc,memory-backend=memory -object "memory-backend-memfd,id=memory,share=on,size=${CONFIG[memory]}" \
		-smp "${CONFIG[cpus]}" -m "${CONFIG[memory]}B" 2>&1 >/dev/null <<<quit) ||
		die "QEMU cannot make the machine that the settings ask for:" "$said" "change them: $(box_command config edit)"
}

restart_try_host() {
	local missing
	use install/packages
	missing=$(missing_packages "$(package_manager || echo apt)" "$RUN_NEEDS")
	[[ -z $missing ]] || die "this host lacks: ${missing//$'\n'/, }" 'install it: aibox setup packages'
	if $SANDBOX_WANTED && ! namespaces_work; then die "this host refuses the sandboxes: $(namespaces_try)" 'see why: aibox doctor host'; fi
	restart_try_machine
}

# restart_try_disk VARIABLE [--image ID | --snapshot NAME]: gives the image that the start would use.
restart_try_disk() {
	local layer=''
	case ${2-} in
	--image)
		[[ -s $IMAGES_DIR/$3/disk.qcow2 ]] || die "$IMAGES_DIR/$3/disk.qcow2 is missing or empty" 'build a new image: aibox setup image --rebuild'
		printf -v "$1" '%s' "$3"
		return 0
		;;
	--snapshot) disk_require_snapshot layer "$3" ;;
	*)
		disk_require_files
		disk_refuse_shrinking
		;;
	esac
	layer=$(disk_image "$layer")
	printf -v "$1" '%s' "$layer"
}

# The steps of a start, short of the boot, on a runtime folder that is thrown away. It runs in a subshell.
# shellcheck disable=SC2120 # Its arguments come through "attempt".
restart_rehearse() {
	local image kernel door doors=()
	boot_check_settings
	restart_try_disk image "$@"
	restart_try_host
	guard_baseline
	kernel_in_use kernel "$image"
	lock_live_settings
	mkdir -p -- "$RUN_DIR"
	BOX_RUN=$(mktemp -d "$RUN_DIR/trial.XXXXXX")
	trap 'rm -rf -- "$BOX_RUN" "$BOX_DATA/boot.trial"' EXIT
	image_stage_boot_files "$kernel" "$BOX_DATA/boot.trial"
	# The guard is left out of the rehearsal. It keeps its settings beside the disks, and must go on watching the
	# folders that the running box has.
	for door in "${DOORS[@]}"; do [[ $door == guard ]] || doors+=("$door"); done
	boot_write_share
	boot_write_guest "$kernel" "${doors[@]}"
}

# restart_check [--image ID | --snapshot NAME]: dies if the box runs, and could not start again on its own disk or
# on that one. Needs config_load.
restart_check() {
	local status
	vm_running && ! vm_is_ending || return 0
	attempt status restart_rehearse "$@"
	((status == 0)) || die "box '$BOX' could not start again, so it was left running" "to stop it anyway: $(box_command shutdown)"
}

# Dies if the running guest lacks a program that it needs to boot again. The guest answers only with an exit status, and
# the restart goes ahead if that is unclear.
restart_check_guest() {
	local index status=0 script='' ways=()
	link_is_up || return 0
	for index in "${!GUEST_BOOT_PROGRAMS[@]}"; do
		script+="[ -x ${GUEST_BOOT_PROGRAMS[index]} ] || exit $((GUEST_LACKS_STATUS + index)); "
	done
	link_run "$HEALTH_ANSWER_SECONDS" "$script" </dev/null &>/dev/null || status=$?
	index=$((status - GUEST_LACKS_STATUS))
	((index >= 0 && index < ${#GUEST_BOOT_PROGRAMS[@]})) || return 0
	health_ways_back ways
	die "box '$BOX' could not start again without ${GUEST_BOOT_PROGRAMS[index]}, so it was left running" \
		"install it again while the link is up: $(box_command shell)" "${ways[@]}"
}

# restart_stop [--force]: takes the box's lock.
restart_stop() {
	lock_box
	if vm_running; then
		RESTART_IS_OWED=true
		trap restart_after_failure EXIT
	fi
	vm_stop "$@"
}

# The EXIT trap between restart_stop and restart_finish: starts the box again after a failure. That runs as a new
# process, since inside a trap a bare "return" gives the status from before the trap.
restart_after_failure() {
	(($? == 1)) && ! vm_running || return 0
	note "Starting box '$BOX' again, since it was running."
	unlock_all
	as_caller /usr/bin/env XDG_DATA_HOME="$USER_DATA_DIR" XDG_STATE_HOME="$USER_STATE_DIR" "$AIBOX_ROOT/aibox" -b "$BOX" start || true
}

restart_try_new_settings() {
	local checked=${CONFIG[*]@K}
	config_load
	[[ ${CONFIG[*]@K} == "$checked" ]] || restart_rehearse
}

# Starts the box if restart_stop stopped it. Its settings may have been changed since they were checked.
restart_finish() {
	local status
	$RESTART_IS_OWED || return 0
	RESTART_IS_OWED=false
	trap - EXIT
	attempt status restart_try_new_settings
	if ((status != 0)); then
		warn "box '$BOX' cannot start with the settings that were changed meanwhile, so it starts with those from before"
		boot_afresh
	fi
	box_start
}
