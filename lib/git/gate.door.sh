# The git gate's door. services/host/git-gate serves each connection, and reads the settings itself.

use settings/read git/rules

gate_door_forwards() {
	[[ ${CONFIG['git.#']:-0} == 0 ]] || printf '%s %s\n' "$GATE_GUEST_PORT" "$BOX_RUN/doors/gate.sock"
}

gate_door_configure() {
	if [[ -e $BOX_RUN/gate.env ]]; then rm -f -- "$BOX_RUN/gate.env"; fi
}

gate_door_serve() {
	mkdir -p -- "$BOX_RUN/doors"
	[[ ! -d $BOX_DATA/gate/incoming ]] || rm -rf -- "$BOX_DATA/gate/incoming" || true
	exec "$AIBOX_BIN/aibox-gate" "$BOX_RUN/doors/gate.sock" "$AIBOX_ROOT/services/host/git-gate" "$BOX" </dev/null
}
