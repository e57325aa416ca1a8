# The journal of what a box's guest has changed (helpers/common/journal.h). It lasts from one boot to the next, since a
# risky change may wait for its review that long. A box without one has every change counted as its own.

use share/mounts

# Before the share's daemon starts, and after mounts_save.
journal_begin() {
	local folders
	mapfile -d '' folders < <(mounts_load_running && mounts_print_writable)
	if ((${#folders[@]} > 0)) && mkdir -p -- "$BOX_DATA/journal" && helper journal begin "$BOX_DATA/journal" "${folders[@]}"; then
		return 0
	fi
	journal_give_up
}

# After the daemon has ended. If this fails, the journal counts as incomplete once the host has restarted.
journal_end() {
	[[ -f $BOX_DATA/journal/state ]] || return 0
	"$AIBOX_BIN/aibox-journal" end "$BOX_DATA/journal" 2>/dev/null || true
}

journal_give_up() {
	rm -f -- "$BOX_DATA"/journal/{state,current,previous}
}

# Starts a new span of time, and prints its mark, which is 0 if there is no journal.
journal_mark() {
	if [[ -f $BOX_DATA/journal/state ]]; then helper journal mark "$BOX_DATA/journal"; else echo 0; fi
}
