# The setting "idle-shutdown". The tunnel calls idle_tend at each tick, which as a rule starts no program.

use base/lines settings/kinds settings/read runtime/markers activity/claims activity/in-use

IDLE_WORKSPACE_DEFAULT=30m
declare -gA IDLE_UNIT_SECONDS=([s]=1 [m]=60 [h]=3600 [d]=86400)

# The limit as the settings spell it; the seconds of idleness so far, or -1; and when that was last looked at.
IDLE_LIMIT='' IDLE_SECONDS=-1 IDLE_LOOKED=0

idle_print_limit() {
	local fallback=off
	config_load
	if box_gets start-on-use; then fallback=$IDLE_WORKSPACE_DEFAULT; fi
	echo "${CONFIG['idle-shutdown']:-$fallback}"
}

# Reads the limit again when a file of settings has changed. While those have a fault, the box is not shut down.
idle_follow_settings() {
	local file project=$BOX status stamp=$BOX_RUN/idle.read changed=false
	kind_read_workspace _ project || true
	for file in "$GLOBAL_CONFIG" "$BOX_CONFIG" "$CONFIG_DIR/boxes/$project.yaml" "$CONFIG_DIR"; do
		[[ ! -e $file || $file -ot $stamp ]] || changed=true
	done
	[[ -z $IDLE_LIMIT ]] || $changed || return 0
	: >"$stamp" || true
	attempt_capture status IDLE_LIMIT idle_print_limit 2>/dev/null
	if ((status != 0)) || [[ $IDLE_LIMIT == off ]] || ! { [[ -d $BOX_RUN/users ]] || mkdir -- "$BOX_RUN/users"; }; then
		IDLE_LIMIT=off
		[[ ! -d $BOX_RUN/users ]] || rm -rf -- "$BOX_RUN/users" || true
	fi
}

idle_has_session() {
	local record
	for record in "$BOX_RUN"/sessions/*.pid; do
		if process_alive "${record%.pid}"; then return 0; fi
	done
	return 1
}

# An agent with no known state may be working, unless its terminal has fallen silent. So may any, while the guest is not
# being followed.
idle_has_working_agent() {
	local id records=("$BOX_RUN"/agents/*.what)
	claims_load
	if ! $CLAIMS_ARE_CURRENT && ((${#records[@]})); then return 0; fi
	for id in "${CLAIM_IDS[@]}"; do
		[[ ${CLAIM[$id.life]} == running ]] || continue
		if [[ ${CLAIM[$id.state]} == working || (${CLAIM[$id.state]} == unknown && ${CLAIM[$id.terminal]} != silent) ]]; then return 0; fi
	done
	return 1
}

# Whether the kernel lists a connection to a forwarded port. It keeps a closed one for a minute, at the end that closed
# first, so a short request between two ticks is seen too. 0A is the state of a listener.
idle_has_connection() {
	local line lines port patterns=()
	read_lines lines "$BOX_RUN/forwards"
	for line in "${lines[@]}"; do
		[[ $line =~ ^-L\ (127\.0\.0\.1:|/.*/lan-)([0-9]+) ]] || continue
		printf -v port '%04X' "${BASH_REMATCH[2]}"
		patterns+=(-e ": [0-9A-F]{8}:$port [0-9A-F:]{13} 0[1-9B]" -e " 0100007F:$port 06")
	done
	((${#patterns[@]})) && grep -qE "${patterns[@]}" /proc/net/tcp
}

idle_is_in_use() {
	in_use_by_command || ! marker_is_set ready || idle_has_session || idle_has_working_agent || idle_has_connection
}

# The VM's supervisor does it, since the tunnel ends as soon as the box is stopping. A command that holds the box's
# lock, such as one that takes a snapshot, is using the box.
idle_shut_down() (
	local supervisor
	lock_if_free "box-$BOX" && process_id supervisor vm || exit 0
	idle_mark_stop
	if in_use_by_command; then
		idle_forget_stop
		exit
	fi
	log_event "nothing has used the box for $IDLE_LIMIT, so it is shut down (the setting idle-shutdown)"
	kill -TERM "$supervisor"
	wait_until 30 idle_stop_has_begun || idle_forget_stop
)

idle_stop_has_begun() {
	marker_is_set stopping || process_gone qemu
}

# idle_tend LONGEST_TICK: a longer gap is a sleep of the host or a lost link, and does not count as idleness.
idle_tend() {
	local passed=$((SECONDS - IDLE_LOOKED))
	box_gets idle-shutdown || return 0
	IDLE_LOOKED=$SECONDS
	idle_follow_settings
	if [[ $IDLE_LIMIT == off ]] || idle_is_in_use; then
		IDLE_SECONDS=-1
	elif ((IDLE_SECONDS < 0)); then
		IDLE_SECONDS=0
	else
		IDLE_SECONDS=$((IDLE_SECONDS + (passed < 0 ? 0 : passed > $1 ? $1 : passed)))
		((IDLE_SECONDS >= ${IDLE_LIMIT%?} * ${IDLE_UNIT_SECONDS[${IDLE_LIMIT: -1}]})) || return 0
		IDLE_SECONDS=-1
		attempt _ idle_shut_down
	fi
}
