# shellcheck shell=bash
# The git gate's door. services/host/git-gate serves each connection, and reads the settings itself.

use git/rules

gate_forwards() {
	[[ ${CONFIG['git.#']:-0} == 0 ]] || printf '%s %s\n' "$GATE_GUEST_PORT" "$BOX_RUN/doors/gate.sock"
}

gate_configure() {
	[[ ! -e $BOX_RUN/gate.env ]] || rm -f -- "$BOX_RUN/gate.env"
}

gate_serve() {
	mkdir -p -- "$BOX_RUN/doors"
	[[ ! -d $BOX_DATA/gate/incoming ]] || rm -rf -- "$BOX_DATA/gate/incoming" || true
	exec "$AIBOX_BIN/aibox-gate" "$BOX_RUN/doors/gate.sock" "$AIBOX_ROOT/services/host/git-gate" "$BOX" </dev/null
}
