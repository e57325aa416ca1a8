# Only aibox 0.1.0 loads this file. Its "update scripts" does so by this name, after it has fetched the new version,
# and calls this function to build that. So the name is fixed, and the file may need no other library.

helpers_step_run() (
	umask "$CALLER_UMASK"
	# That version runs this in the background, with no input, and a new package needs the user's consent.
	if [[ -t 2 ]]; then exec </dev/tty; fi
	"$AIBOX_ROOT/aibox" setup helpers || exit
	echo 'Restart each box that is running: aibox restart. An agent or a task that is under way cannot close its records;' \
		'"aibox undo" and "aibox tasks fetch" still work for it.' >&2
)
