# Holding a running box still for a moment. The host pauses the VM, which the guest cannot resist.
# The guest freezes its file system, which only makes the saved disk tidier, so it may refuse.
# Both end by themselves when this process does, however it ends.

use runtime/markers runtime/running vm/clock vm/libvirt vm/link

FREEZE_SECONDS=10
EMULATION_SLOWDOWN=3
FREEZE_SCRIPT='trap "" HUP INT PIPE TERM; read -r _ && fsfreeze -f / && { echo frozen; read -r -t 30 _; fsfreeze -u /; }'
GUEST_FROZEN=false

vm_pause() {
	vm_running || return 0
	vm_refuse_cut_off
	exec {RESUMER}> >(exec setsid "$AIBOX_ROOT/services/host/resume" "$BOX" >/dev/null 2>&1)
	marker_set paused
	virt_domain suspend >/dev/null || die "box '$BOX' could not be paused" "restart it: $(box_command restart)"
}

vm_is_paused_by_us() {
	[[ -n ${RESUMER-} ]]
}

vm_resume() {
	if marker_is_set paused && vm_running; then
		virt_domain resume >/dev/null 2>&1 || [[ $(virt_domain domstate) == running ]] ||
			die "box '$BOX' could not be resumed" "restart it: $(box_command restart)"
		clock_ask_to_set
	fi
	marker_clear paused
	vm_is_paused_by_us || return 0
	(echo resumed >&"$RESUMER") 2>/dev/null || true
	exec {RESUMER}>&-
	RESUMER=
}

# Starts the guest's side early, so that it is waiting by the time of guest_freeze.
guest_prepare_freeze() {
	local command
	GUEST_FROZEN=false FREEZER_ID=
	vm_refuse_cut_off
	vm_running && link_is_up && ! marker_is_set locked || return 0
	shell_words command sudo bash -c "$FREEZE_SCRIPT"
	link_client_command
	coproc FREEZER {
		unlock_all
		exec "${LINK_SSH[@]}" guest "$command" 2>/dev/null
	}
	FREEZER_ID=$!
}

# shellcheck disable=SC2034 # GUEST_FROZEN is read by the callers.
guest_freeze() {
	local answer='' seconds=$FREEZE_SECONDS
	[[ -n ${FREEZER_ID-} ]] || return 0
	[[ $(<"$BOX_RUN/accelerator") == kvm ]] || seconds=$((seconds * EMULATION_SLOWDOWN))
	trap '' PIPE
	{ echo freeze >&"${FREEZER[1]-}" && read -r -n 16 -t "$seconds" -u "${FREEZER[0]-}" answer; } 2>/dev/null || true
	trap - PIPE
	if [[ $answer == frozen ]]; then GUEST_FROZEN=true; fi
}

# Ending the SSH session closes the input of the guest's script, which then thaws the file system.
guest_thaw() {
	[[ -n ${FREEZER_ID-} ]] || return 0
	# The shell unsets FREEZER_PID once the process has ended, so this is never a stranger's.
	[[ -z ${FREEZER_PID-} ]] || kill "$FREEZER_PID" 2>/dev/null || true
	wait "$FREEZER_ID" 2>/dev/null || true
	FREEZER_ID=
}
