# The guard's watcher. It runs while the box does, and the guest has no way to talk to it.

use guard/folders

GUARD_RETRY_SECONDS=30

# The watcher ends by itself when its settings change, and the tunnel starts a new one. A fault here is ignored, so that
# the other doors still get their settings.
guard_door_configure() {
	use guard/scan
	attempt _ guard_baseline
}

# The watcher's reports go to the runtime folder, which is in memory, so that a guest cannot silence it by filling the
# disk.
guard_make_live_folder() {
	guard_lock
	mkdir -p -- "$BOX_RUN/guard"
	[[ $BOX_DATA/guard/live -ef $BOX_RUN/guard ]] || ln -sfnT -- "$BOX_RUN/guard" "$BOX_DATA/guard/live"
	guard_unlock
}

guard_try_baseline() {
	use guard/scan
	guard_baseline
	guard_helper adopt
}

guard_door_serve() {
	local status
	use guard/notify
	# A watcher that cannot read the baseline ends at once, and the tunnel would start it again and again.
	while true; do
		attempt status guard_try_baseline
		((status != 0)) || break
		pause "$GUARD_RETRY_SECONDS"
	done
	guard_load_roots
	guard_make_live_folder
	process_record guard $$
	exec "$AIBOX_BIN/aibox-guard" watch "$BOX_DATA/guard" > >(guard_notify_loop >&2)
}
