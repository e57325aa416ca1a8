#: Build the helpers

use base/progress

helpers_step_done() {
	if [[ -f $AIBOX_ROOT/Makefile ]]; then make -q -s -C "$AIBOX_ROOT" all 2>/dev/null; fi
}

build_helpers() {
	umask "$CALLER_UMASK"
	make -C "$AIBOX_ROOT" -j "$(nproc)" all
}

helpers_step_run() {
	[[ -f $AIBOX_ROOT/Makefile ]] || return 0
	lock helpers 'the helpers'
	run_logged 'Building the helpers' "$STATE_DIR/helpers.log" 'aibox setup helpers' build_helpers
	unlock helpers
}
